package main

import (
	"fmt"
	"math"

	"bot/hotel"
)

const (
	playouts  = 2000 // For one decision, if the clock allows.
	batch     = 10   // For each action, between two looks at the clock.
	headStart = 4    // Extra wins for the rule of thumb, because a small lead over it is only luck.
)

// Searcher tries each action in imagined games, and takes the one that wins most.
type Searcher struct{}

func (s *Searcher) Decide(game *hotel.Game, position *hotel.Position) (hotel.Action, error) {
	// Spend at most a tenth of the time left, and never the last quarter of a second.
	stopAt := math.Max(0.9*game.SecondsLeft(), 0.25)
	usual, err := game.Engine.Sensible(hotel.Real)
	if err != nil || position.Next == hotel.NextClaim {
		return usual, err
	}
	actions := []hotel.Action{usual}
	for _, action := range position.Actions {
		if action != usual {
			actions = append(actions, action)
		}
	}
	if position.Bids != nil && position.Bids.Low != usual.Number {
		actions = append(actions, hotel.Bid(position.Bids.Low))
	}

	texts, slots := make([]string, len(actions)), make([]int, len(actions))
	for i, action := range actions {
		texts[i], slots[i] = action.Text, 1+i
	}
	if _, err := game.Engine.Expand(hotel.Real, 1, texts...); err != nil {
		return usual, err
	}
	wins := make([]float64, len(actions))
	wins[0] = headStart
	played := 0
	for played < playouts && game.SecondsLeft() >= stopAt {
		shares, err := game.Engine.Playouts(batch, int64(position.Turns*playouts+played), hotel.Sensible, slots...)
		if err != nil {
			return usual, err
		}
		for i, bySeat := range shares {
			wins[i] += batch * bySeat[position.Seat]
		}
		played += batch * len(actions)
	}
	game.Note(fmt.Sprint(played, " playouts"))
	best := 0
	for i := range wins {
		if wins[i] > wins[best] {
			best = i
		}
	}
	return actions[best], nil
}
