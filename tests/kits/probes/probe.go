// Prints what the kit shows it. test_conformance.py says what each line must hold.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"

	"bot/hotel"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func emit(tag string, value any) { fmt.Printf("\n# %s %s\n", tag, must(json.Marshal(value))) }

func attempt(tag string) func(any, error) {
	return func(value any, err error) {
		if err != nil {
			emit(tag+"_error", err.(hotel.EngineError).Error())
		} else {
			emit(tag, value)
		}
	}
}

type echo struct{}

func (echo) Decide(game *hotel.Game, position *hotel.Position) (hotel.Action, error) {
	emit("script_ruleset", game.Ruleset)
	emit("script_position", position)
	emit("script_unlimited", math.IsInf(game.SecondsLeft(), 1))
	emit("script_show", must(game.Engine.Show(hotel.Real)))
	return position.Actions[0], nil
}

type probe struct{}

func (probe) StartGame(game *hotel.Game) {
	emit("table", []int{game.Seat, game.Seats})
	emit("ruleset", game.Ruleset)
	emit("deed", game.Ruleset.Deed("royal"))
	emit("made", []hotel.Action{hotel.Pass(), hotel.Claim(), hotel.Bid(350)})
	attempt("early")(game.Engine.Show(hotel.Real))
}

func (probe) Decide(game *hotel.Game, position *hotel.Position) (hotel.Action, error) {
	engine := game.Engine
	if game.Ruleset.Salary == 13 {
		_, err := engine.Show(99)
		return hotel.Pass(), err
	}
	emit("position", position)
	emit("site", position.Site("royal"))
	emit("step_count", len(game.Steps))
	emit("clock", game.Clock)
	emit("seconds_left", game.SecondsLeft())
	usual := must(engine.Sensible(hotel.Real))
	emit("sensible", usual)
	attempt("illegal")(engine.Expand(hotel.Real, 2, "buy nowhere\n", usual.Text))
	check(engine.Copy(hotel.Real, 1))
	emit("apply", must(engine.Apply(1, usual.Text)))
	emit("show", must(engine.Show(1)))
	emit("legal", must(engine.Legal(1)))
	check(engine.Seed(int64(position.Turns)))
	emit("walk", must(engine.Apply(1, hotel.Random, hotel.Sensible, hotel.Rolls)))
	texts := make([]string, 40)
	for i := range texts {
		texts[i] = position.Actions[i%len(position.Actions)].Text
	}
	emit("expand", must(engine.Expand(hotel.Real, 2, texts...)))
	emit("playouts", must(engine.Playouts(3, math.MaxInt64, hotel.Sensible, hotel.Real, 2, 41)))
	emit("random_playouts", must(engine.Playouts(3, 7, hotel.Random, 1)))
	attempt("evaluate")(engine.Evaluate(hotel.Real, 1))
	fmt.Print("@play nonsense\nhalf a line")
	if position.Turns%2 == 1 {
		game.Note("é\n" + strings.Repeat("x", 100000))
	}
	return usual, nil
}

func (probe) EndGame(game *hotel.Game, position *hotel.Position) {
	emit("end", position)
	emit("steps", game.Steps)
}

func main() {
	emit("script_written", must(hotel.RunScript(echo{}, string(must(os.ReadFile("script.txt"))))))
	fmt.Print("half a line")
	check(hotel.Run(probe{}))
}
