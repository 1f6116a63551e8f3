// A Hotel bot that buys the most expensive thing that it can safely afford.
package main

import (
	"fmt"
	"log"

	"bot/hotel"
)

const (
	search   = false // Set this to true to play the example in search.go.
	reserve  = 1500  // Cash kept back for nights in other players' hotels.
	maxSites = 3     // Land earns nothing until it is built on.
)

type MyBot struct{}

func (b *MyBot) Decide(game *hotel.Game, position *hotel.Position) (hotel.Action, error) {
	switch position.Next {
	case hotel.NextClaim:
		return hotel.Claim(), nil
	case hotel.NextBid:
		return bid(position), nil
	case hotel.NextSell:
		// There is a debt to pay, so passing is not allowed.
		return position.Actions[0], nil
	}
	best, wanted := hotel.Pass(), 0
	for _, action := range position.Actions {
		if wants(position, action) {
			wanted++
			if wanted == 1 || action.Price > best.Price {
				best = action
			}
		}
	}
	game.Note(fmt.Sprint(wanted, " to choose from")) // Shown in the replay, only to you.
	return best, nil
}

func wants(position *hotel.Position, action hotel.Action) bool {
	owned := 0
	for _, site := range position.Sites {
		if site.OwnedBy(position.Seat) {
			owned++
		}
	}
	if action.Verb == hotel.VerbPass || action.Verb == hotel.VerbBuy && owned >= maxSites {
		return false
	}
	risk := action.Price
	if action.Verb == hotel.VerbPlan {
		risk *= 2 // The permit die can double the bill.
	}
	return risk == 0 || risk <= position.Cash[position.Seat]-reserve
}

// bid makes one bid, of up to half of what the lot cost.
func bid(position *hotel.Position) hotel.Action {
	bids := position.Bids
	limit := bids.High
	for _, most := range []int{position.Site(position.Auction.Hotel).Worth / 2, position.Cash[position.Seat] - reserve} {
		if most < limit {
			limit = most
		}
	}
	if limit < bids.Low {
		return hotel.Pass()
	}
	return hotel.Bid(limit - (limit-bids.Low)%bids.Step)
}

func main() {
	var bot hotel.Bot = &MyBot{}
	if search {
		bot = &Searcher{}
	}
	if err := hotel.Run(bot); err != nil {
		log.Fatal(err)
	}
}
