// Package hotel is the Hotel kit for Go. It speaks the line protocol, so you need not change it.
//
// Seats count from 0 and spaces from 1. A hotel is named by its id, such as "royal", and "" means none.
package hotel

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

// Real is the slot of the real position, which cannot be changed.
// Slots 1 to 4095 are yours until the game ends.
const Real = 0

// These are steps for Engine.Apply. The first two are also the policies of Engine.Playouts.
const (
	Sensible = "sensible" // A fair roll if a roll is next, and otherwise the rule of thumb's action.
	Random   = "random"   // The same, with a random action.
	Rolls    = "rolls"    // Fair rolls until a decision or the end.
)

const (
	maxNote = 200
	// This many commands fit in a pipe on every system, so writing them never waits for us to read.
	maxUnread = 64
)

// Policy is how every seat decides in a playout: Sensible or Random.
type Policy string

// Next is a decision, a roll (NextMove, NextNights or NextPermit), or the end.
type Next string

const (
	NextTownHall     Next = "town_hall"
	NextBuy          Next = "buy"
	NextPlan         Next = "plan"
	NextFreeEntrance Next = "free_entrance"
	NextFreePhase    Next = "free_phase"
	NextFacilities   Next = "facilities"
	NextSell         Next = "sell"
	NextBid          Next = "bid"
	NextClaim        Next = "claim"
	NextMove         Next = "move"
	NextNights       Next = "nights"
	NextPermit       Next = "permit"
	NextOver         Next = "over"
)

type Verb string

const (
	VerbPass       Verb = "pass"
	VerbClaim      Verb = "claim"
	VerbBid        Verb = "bid"
	VerbBuy        Verb = "buy"
	VerbPlan       Verb = "plan"
	VerbEntrance   Verb = "entrance"
	VerbBuild      Verb = "build"
	VerbFacilities Verb = "facilities"
	VerbSell       Verb = "sell"
)

type SpaceKind string

const (
	SpaceKindPlain        SpaceKind = "plain"
	SpaceKindBuying       SpaceKind = "buying"
	SpaceKindPlanning     SpaceKind = "planning"
	SpaceKindFreeEntrance SpaceKind = "free_entrance"
	SpaceKindFreePhase    SpaceKind = "free_phase"
)

type Permit string

const (
	PermitRed    Permit = "red"
	PermitGreen  Permit = "green"
	PermitFree   Permit = "free"
	PermitDouble Permit = "double"
)

type Reason string

const (
	ReasonLastStanding Reason = "last_standing"
	ReasonTurnLimit    Reason = "turn_limit"
)

// Ruleset is the board and its figures.
type Ruleset struct {
	StartingCash      int
	Salary            int
	BidStep           int
	MaxTurns          int
	ExplicitClaims    bool // Whether rent and salary are lost unless they are claimed.
	BankLineAfter     int
	TownHallLineAfter int
	Permits           []Permit // The six faces of the permit die.
	Spaces            []Space  // In driving order: Spaces[0] is space 1.
	Deeds             []Deed
}

// Deed panics if there is no such hotel.
func (r *Ruleset) Deed(hotel string) *Deed {
	for i := range r.Deeds {
		if r.Deeds[i].Hotel == hotel {
			return &r.Deeds[i]
		}
	}
	panic("There is no hotel " + hotel + ".")
}

type Space struct {
	Number      int
	Kind        SpaceKind
	Left, Right string
}

type Deed struct {
	Hotel                      string
	Land, Compulsory, Entrance int
	FirstEntrance              *int
	Phases                     []Phase // The last one is the facilities.
}

type Phase struct{ Cost, Stars, Night int }

// Position is the whole position, and what may happen next in it.
type Position struct {
	Seat            int // The seat that decides or rolls next.
	Mover           int // The seat whose turn it is. Others decide in it too, when they bid or claim.
	Turns           int
	Next            Next
	Cash            []int // By seat.
	Cars            []int // Each seat's space, or 0 for the car park and for a seat that is out.
	Out             []int // The bankrupt seats, the first one out first.
	Sites           []Site
	RolledSix       bool
	JustBuilt       string
	CrossedBank     bool // This line was crossed this turn, and is still to be settled.
	CrossedTownHall bool
	Served          []string // The hotels that got an entrance at this visit to the town hall.
	Stay            *Stay
	Project         *Project
	Auction         *Auction
	Actions         []Action // The legal actions other than bids.
	Bids            *Bids
	Rolls           []Roll // The distinct outcomes, if a roll is next.
	Result          *Outcome
}

// Site panics if there is no such hotel.
func (p *Position) Site(hotel string) *Site {
	for i := range p.Sites {
		if p.Sites[i].Hotel == hotel {
			return &p.Sites[i]
		}
	}
	panic("There is no hotel " + hotel + ".")
}

// Site is a hotel as it stands.
type Site struct {
	Hotel               string
	Owner               *int
	Built, Night, Worth int
	Entrances           []int
}

func (s Site) OwnedBy(seat int) bool { return s.Owner != nil && *s.Owner == seat }

type Stay struct {
	Hotel string
	Owed  int
}

type Project struct {
	Hotel           string
	Buildings, Bill int
}

type Auction struct {
	Hotel   string
	Leader  *int
	HighBid int
	Bidders []int
}

// Bids are the legal bids: Low, Low + Step, ... High.
type Bids struct{ Low, High, Step int }

type Roll struct {
	Probability float64
	Text        string
}

// Outcome is how a game ended. Places are by seat, and count from 1.
type Outcome struct {
	Reason Reason
	Places []int
}

type Action struct {
	Text   string // The notation, such as "plan royal 2".
	Verb   Verb
	Hotel  string
	Number int // The buildings of a plan, the space of an entrance or the amount of a bid. Otherwise 0.
	Price  int // For a plan this is the printed total, which the permit die may waive or double.
}

func Pass() Action          { return readAction(words{"pass"}, 0) }
func Claim() Action         { return readAction(words{"claim"}, 0) }
func Bid(amount int) Action { return readAction(words{"bid", strconv.Itoa(amount)}, 0) }

func (a Action) String() string { return a.Text }

type Step struct {
	Seat int
	Text string
}

type Clock struct{ CPUSecondsLeft, CPUSecondsPerDecision, WallSecondsLeft float64 }

// Status says who acts next in a position, and how.
type Status struct {
	Seat int
	Next Next
}

type Legal struct {
	Status
	Actions []Action
	Bids    *Bids
	Rolls   []Roll
}

// EngineError means that the engine refused a command. This is no fault, and the bot may carry on.
type EngineError string

func (e EngineError) Error() string { return string(e) }

// A Bot plays all the games of a sitting. It may also be a GameStarter and a GameEnder.
type Bot interface {
	// Decide returns one of position.Actions, or a bid. An error ends the bot, which is a fault.
	Decide(game *Game, position *Position) (Action, error)
}

type GameStarter interface{ StartGame(game *Game) }

type GameEnder interface {
	EndGame(game *Game, position *Position)
}

// Game is what a bot knows about the current game apart from the position.
type Game struct {
	Seat    int
	Seats   int
	Ruleset Ruleset
	Steps   []Step // Every roll and action so far.
	Clock   *Clock // As it stood when this decision was asked, or nil if the clock is off.
	Engine  *Engine
	askedAt time.Time
	note    string
}

// SecondsLeft is the time left for this game, or infinity if the clock is off.
// It assumes that you use one thread.
func (g *Game) SecondsLeft() float64 {
	if g.Clock == nil {
		return math.Inf(1)
	}
	return math.Min(g.Clock.CPUSecondsLeft, g.Clock.WallSecondsLeft) - time.Since(g.askedAt).Seconds()
}

// Note attaches a note to this decision. The replay shows it only to you.
func (g *Game) Note(text string) { g.note = fmt.Sprintf("%.*s", maxNote, text) }

// Engine is the real rules, on positions in numbered slots. Its time counts on your clock.
// Use it only in Decide, and from one goroutine at a time.
type Engine struct {
	input    *bufio.Scanner
	output   io.Writer
	deciding bool
}

func (e *Engine) Copy(from, to int) error {
	_, err := e.ask(fmt.Sprint("copy ", from, to))
	return err
}

// Apply applies the steps in order. If one is illegal, those before it stay applied.
// Each is the Text of an action or a roll, or Sensible, Random or Rolls.
func (e *Engine) Apply(slot int, steps ...string) (Status, error) {
	replies, err := e.ask(fmt.Sprintf("apply %d %s", slot, strings.Join(steps, ", ")))
	if err != nil {
		return Status{}, err
	}
	return replies[0].status(), nil
}

// Expand puts the position after each of the steps in a slot of its own: first, first + 1, and so on.
func (e *Engine) Expand(from, first int, steps ...string) ([]Status, error) {
	var commands []string
	for i, step := range steps {
		commands = append(commands, fmt.Sprint("copy ", from, first+i), fmt.Sprintf("apply %d %s", first+i, step))
	}
	replies, err := e.ask(commands...)
	var statuses []Status
	for i := 1; i < len(replies); i += 2 {
		statuses = append(statuses, replies[i].status())
	}
	return statuses, err
}

// Seed seeds the dice of Sensible, Random and Rolls. A seed must not be negative.
func (e *Engine) Seed(seed int64) error {
	_, err := e.ask(fmt.Sprint("seed ", seed))
	return err
}

func (e *Engine) Legal(slot int) (Legal, error) {
	replies, err := e.ask(fmt.Sprint("legal ", slot))
	if err != nil {
		return Legal{}, err
	}
	p := replies[0].position()
	return Legal{replies[0].status(), p.Actions, p.Bids, p.Rolls}, nil
}

func (e *Engine) Show(slot int) (*Position, error) {
	replies, err := e.ask(fmt.Sprint("show ", slot))
	if err != nil {
		return nil, err
	}
	return replies[0].position(), nil
}

// Sensible returns what the engine's rule of thumb would do.
func (e *Engine) Sensible(slot int) (Action, error) {
	// Only the list of legal actions has the price.
	replies, err := e.ask(fmt.Sprint("sensible ", slot), fmt.Sprint("legal ", slot))
	if err != nil {
		return Action{}, err
	}
	choice := readAction(replies[0].last()[1:], 0)
	for _, action := range replies[1].position().Actions {
		if action.Text == choice.Text {
			return action, nil
		}
	}
	return choice, nil
}

// Playouts returns, for each slot, each seat's share of the wins in count games played to the end.
// All the slots get the same dice.
func (e *Engine) Playouts(count int, seed int64, policy Policy, slots ...int) ([][]float64, error) {
	return e.askShares(fmt.Sprintf("playouts %d %d %s", count, seed, policy), slots)
}

// Evaluate returns, for each slot, each seat's chance to win by the learned evaluator.
// It fails if the ruleset has no model.
func (e *Engine) Evaluate(slots ...int) ([][]float64, error) {
	return e.askShares("evaluate", slots)
}

// Run plays until the sitting ends. Load your data first, because start-up is off the clock.
func Run(bot Bot) error {
	commands := os.Stdout
	os.Stdout = os.Stderr // Printing goes to the log, where it cannot mix with a command.
	return play(bot, os.Stdin, commands)
}

// RunScript is for tests. It plays the given lines of the protocol, and returns the commands that the bot wrote.
func RunScript(bot Bot, script string) (string, error) {
	var output strings.Builder
	err := play(bot, strings.NewReader(script), &output)
	return output.String(), err
}

// The rest is the protocol.

func play(bot Bot, input io.Reader, output io.Writer) error {
	engine := &Engine{input: bufio.NewScanner(input), output: output}
	game := &Game{Engine: engine}
	// The bot may have printed half a line while it loaded.
	_, err := io.WriteString(output, "\n"+"@ready\n")
	for err == nil {
		lines := engine.readUntil("start", "go", "end")
		if lines == nil {
			return engine.input.Err()
		}
		kind := lines.last()[0]
		if kind == "start" {
			game = &Game{Engine: engine}
		}
		game.update(lines)
		if starter, ok := bot.(GameStarter); ok && kind == "start" {
			starter.StartGame(game)
		} else if ender, ok := bot.(GameEnder); ok && kind == "end" {
			ender.EndGame(game, lines.position())
		} else if kind == "go" {
			err = game.answer(bot, lines.position())
		}
	}
	return err
}

func (g *Game) answer(bot Bot, position *Position) error {
	g.note = ""
	g.Engine.deciding = true
	action, err := bot.Decide(g, position)
	g.Engine.deciding = false
	if err != nil {
		return err
	}
	if g.note == "" {
		return g.Engine.send("play " + action.Text)
	}
	return g.Engine.send("note "+g.note, "play "+action.Text)
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func (e *Engine) send(commands ...string) error {
	var text strings.Builder
	for _, command := range commands {
		text.WriteString("@" + oneLine.Replace(command) + "\n")
	}
	_, err := io.WriteString(e.output, text.String())
	return err
}

// readUntil reads up to a line of one of these kinds, or returns nil at the end of the input.
func (e *Engine) readUntil(kinds ...string) block {
	var lines block
	for e.input.Scan() {
		if line := strings.Fields(e.input.Text()); len(line) > 0 {
			lines = append(lines, line)
			if words(kinds).has(line[0]) {
				return lines
			}
		}
	}
	return nil
}

func (e *Engine) ask(commands ...string) ([]block, error) {
	if !e.deciding {
		return nil, EngineError("The engine can be used only in Decide.")
	}
	var replies []block
	for len(replies) < len(commands) {
		batch := commands[len(replies):]
		if len(batch) > maxUnread {
			batch = batch[:maxUnread]
		}
		if err := e.send(batch...); err != nil {
			return nil, err
		}
		for range batch {
			reply := e.readUntil("ok", "error")
			if reply == nil {
				return nil, EngineError("The engine did not answer.")
			}
			replies = append(replies, reply)
		}
	}
	for _, reply := range replies {
		if last := reply.last(); last[0] == "error" {
			return nil, EngineError(last[1:].text())
		}
	}
	return replies, nil
}

func (e *Engine) askShares(command string, slots []int) ([][]float64, error) {
	replies, err := e.ask(command + " " + strings.Trim(fmt.Sprint(slots), "[]"))
	if err != nil {
		return nil, err
	}
	var shares [][]float64
	for _, line := range replies[0] {
		if line[0] == "shares" {
			shares = append(shares, each(line[2:], toFloat))
		}
	}
	return shares, nil
}

func (g *Game) update(lines block) {
	r := &g.Ruleset
	g.askedAt, g.Clock = time.Now(), nil
	for _, line := range lines {
		switch w := line[1:]; line[0] {
		case "game":
			g.Seat, g.Seats = toInt(w[0]), toInt(w[1])
		case "step":
			g.Steps = append(g.Steps, Step{toInt(w[0]), w[1:].text()})
		case "clock":
			g.Clock = &Clock{toFloat(w[0]), toFloat(w[1]), toFloat(w[2])}
		case "rules":
			r.StartingCash, r.Salary, r.BidStep, r.MaxTurns = toInt(w[0]), toInt(w[1]), toInt(w[2]), toInt(w[3])
			r.ExplicitClaims, r.BankLineAfter, r.TownHallLineAfter = w[4] == "explicit", toInt(w[5]), toInt(w[6])
		case "permits":
			r.Permits = each(w[:6], func(face string) Permit { return Permit(face) })
		case "space":
			r.Spaces = append(r.Spaces, Space{toInt(w[0]), SpaceKind(w[1]), maybeWord(w[2]), maybeWord(w[3])})
		case "deed":
			r.Deeds = append(r.Deeds, Deed{w[0], toInt(w[1]), toInt(w[2]), toInt(w[3]), maybeInt(w[4]), nil})
		case "phase":
			deed := r.Deed(w[0])
			deed.Phases = append(deed.Phases, Phase{toInt(w[2]), toInt(w[3]), toInt(w[4])})
		}
	}
}

type block []words

func (b block) last() words { return b[len(b)-1] }

func (b block) status() Status { return Status{toInt(b.last()[1]), Next(b.last()[2])} }

func (b block) position() *Position {
	p := &Position{}
	for _, line := range b {
		switch w := line[1:]; line[0] {
		case "position":
			p.Seat, p.Mover, p.Turns, p.Next = toInt(w[0]), toInt(w[1]), toInt(w[2]), Next(w[3])
		case "cash":
			p.Cash = each(w, toInt)
		case "cars":
			p.Cars = each(w, toInt)
		case "out":
			p.Out = each(w, toInt)
		case "site":
			site := Site{w[0], maybeInt(w[1]), toInt(w[2]), toInt(w[3]), toInt(w[4]), each(w[5:], toInt)}
			p.Sites = append(p.Sites, site)
		case "turn":
			p.RolledSix, p.JustBuilt = w[0] == "1", maybeWord(w[1])
		case "crossed":
			p.CrossedBank, p.CrossedTownHall = w.has("bank"), w.has("town_hall")
		case "served":
			p.Served = w
		case "stay":
			p.Stay = &Stay{w[0], toInt(w[1])}
		case "project":
			p.Project = &Project{w[0], toInt(w[1]), toInt(w[2])}
		case "auction":
			p.Auction = &Auction{w[0], maybeInt(w[1]), toInt(w[2]), each(w[3:], toInt)}
		case "action":
			p.Actions = append(p.Actions, readAction(w[1:], toInt(w[0])))
		case "bids":
			p.Bids = &Bids{toInt(w[0]), toInt(w[1]), toInt(w[2])}
		case "roll":
			p.Rolls = append(p.Rolls, Roll{toFloat(w[0]), w[1:].text()})
		case "result":
			p.Result = &Outcome{Reason(w[0]), each(w[1:], toInt)}
		}
	}
	return p
}

func readAction(w words, price int) Action {
	action := Action{Text: w.text(), Verb: Verb(w[0]), Price: price}
	if action.Verb == VerbBid {
		action.Number, action.Price = toInt(w[1]), toInt(w[1])
	} else if len(w) > 1 {
		action.Hotel = w[1]
	}
	if len(w) > 2 {
		action.Number, _ = strconv.Atoi(w[2]) // A verb that a later release adds may have a word here.
	}
	return action
}

type words []string

func (w words) text() string { return strings.Join(w, " ") }

func (w words) has(wanted string) bool {
	for _, word := range w {
		if word == wanted {
			return true
		}
	}
	return false
}

func each[T any](w words, convert func(string) T) []T {
	values := make([]T, len(w))
	for i, word := range w {
		values[i] = convert(word)
	}
	return values
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toInt(word string) int { return must(strconv.Atoi(word)) }

func toFloat(word string) float64 { return must(strconv.ParseFloat(word, 64)) }

func maybeInt(word string) *int {
	if word == "-" {
		return nil
	}
	number := toInt(word)
	return &number
}

func maybeWord(word string) string {
	if word == "-" {
		return ""
	}
	return word
}
