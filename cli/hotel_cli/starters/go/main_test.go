package main

import (
	"fmt"
	"strings"
	"testing"

	"bot/hotel"
)

const offerOfLand = `
	position 0 0 1 buy
	cash %d 12000
	action 0 pass
	action 2500 buy royal
	go`

func expectAnswer(t *testing.T, cash int, answer string) {
	t.Helper()
	output, err := hotel.RunScript(&MyBot{}, fmt.Sprintf(offerOfLand, cash))
	if err != nil || !strings.Contains(output, "@play "+answer+"\n") {
		t.Errorf("expected %q, but got %q and the error %v", answer, output, err)
	}
}

func TestItBuysLandThatItCanAfford(t *testing.T) { expectAnswer(t, 12000, "buy royal") }

func TestItKeepsItsReserve(t *testing.T) { expectAnswer(t, 2600, "pass") }
