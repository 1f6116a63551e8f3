//! The Hotel kit for Rust. It speaks the line protocol, so you need not change it.
//!
//! Seats count from 0 and spaces from 1. A hotel is named by its id, such as "royal".
#![allow(dead_code)] // No bot uses all of it.

use std::cell::RefCell;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::rc::Rc;
use std::str::FromStr;
use std::time::Instant;

pub type Seat = usize;
pub type Money = i64;
/// The number of a position that the engine keeps. Slots 1 to 4095 are yours until the game ends.
pub type Slot = usize;
pub type Result<T> = std::result::Result<T, EngineError>;

/// The slot of the real position, which cannot be changed.
pub const REAL: Slot = 0;
/// A step for [`Engine::apply`]: a fair roll if a roll is next, and otherwise the rule of thumb's action.
pub const SENSIBLE: &str = "sensible";
/// The same, with a random action.
pub const RANDOM: &str = "random";
/// Fair rolls until a decision or the end.
pub const ROLLS: &str = "rolls";

// The protocol's code uses plain loops and #[inline(never)], which make a build about a third shorter.

const MAX_NOTE: usize = 200;
// This many commands fit in a pipe on every system, so writing them never waits for us to read.
const MAX_UNREAD: usize = 64;

/// Declares an enum of the protocol's words. A word that a later release adds reads as `Unknown`.
macro_rules! word_enum {
    ($(#[$doc:meta])* $name:ident: $($variant:ident = $word:literal),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
        pub enum $name {
            $($variant,)+
            #[default]
            Unknown,
        }

        impl From<&str> for $name {
            fn from(word: &str) -> Self {
                match word {
                    $($word => Self::$variant,)+
                    _ => Self::Unknown,
                }
            }
        }
    };
}

word_enum! {
    /// A decision, a roll (`Move`, `Nights` or `Permit`), or the end.
    Next: TownHall = "town_hall", Buy = "buy", Plan = "plan", FreeEntrance = "free_entrance",
    FreePhase = "free_phase", Facilities = "facilities", Sell = "sell", Bid = "bid", Claim = "claim",
    Move = "move", Nights = "nights", Permit = "permit", Over = "over"
}
word_enum! {
    Verb: Pass = "pass", Claim = "claim", Bid = "bid", Buy = "buy", Plan = "plan",
    Entrance = "entrance", Build = "build", Facilities = "facilities", Sell = "sell"
}
word_enum! {
    SpaceKind: Plain = "plain", Buying = "buying", Planning = "planning",
    FreeEntrance = "free_entrance", FreePhase = "free_phase"
}
word_enum! { Permit: Red = "red", Green = "green", Free = "free", Double = "double" }
word_enum! { Reason: LastStanding = "last_standing", TurnLimit = "turn_limit" }

/// How every seat decides in a playout.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Policy {
    Sensible,
    Random,
}

/// The board and its figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ruleset {
    pub starting_cash: Money,
    pub salary: Money,
    pub bid_step: Money,
    pub max_turns: usize,
    /// Whether rent and salary are lost unless they are claimed.
    pub explicit_claims: bool,
    pub bank_line_after: usize,
    pub town_hall_line_after: usize,
    /// The six faces of the permit die.
    pub permits: Vec<Permit>,
    /// In driving order: `spaces[0]` is space 1.
    pub spaces: Vec<Space>,
    pub deeds: Vec<Deed>,
}

impl Ruleset {
    /// Panics if there is no such hotel.
    pub fn deed(&self, hotel: &str) -> &Deed {
        let found = self.deeds.iter().find(|deed| deed.hotel == hotel);
        found.unwrap_or_else(|| panic!("There is no hotel {hotel}."))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    pub number: usize,
    pub kind: SpaceKind,
    pub left: Option<String>,
    pub right: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Deed {
    pub hotel: String,
    pub land: Money,
    pub compulsory: Money,
    pub entrance: Money,
    pub first_entrance: Option<usize>,
    /// The last one is the facilities.
    pub phases: Vec<Phase>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    pub cost: Money,
    pub stars: usize,
    pub night: Money,
}

/// The whole position, and what may happen next in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    /// The seat that decides or rolls next.
    pub seat: Seat,
    /// The seat whose turn it is. Others decide in it too, when they bid or claim.
    pub mover: Seat,
    pub turns: usize,
    pub next: Next,
    /// By seat.
    pub cash: Vec<Money>,
    /// Each seat's space, or 0 for the car park and for a seat that is out.
    pub cars: Vec<usize>,
    /// The bankrupt seats, the first one out first.
    pub out: Vec<Seat>,
    pub sites: Vec<Site>,
    pub rolled_six: bool,
    pub just_built: Option<String>,
    /// This line was crossed this turn, and is still to be settled.
    pub crossed_bank: bool,
    pub crossed_town_hall: bool,
    /// The hotels that got an entrance at this visit to the town hall.
    pub served: Vec<String>,
    pub stay: Option<Stay>,
    pub project: Option<Project>,
    pub auction: Option<Auction>,
    /// The legal actions other than bids.
    pub actions: Vec<Action>,
    pub bids: Option<Bids>,
    /// The distinct outcomes, if a roll is next.
    pub rolls: Vec<Roll>,
    pub result: Option<Outcome>,
}

impl Position {
    /// Panics if there is no such hotel.
    pub fn site(&self, hotel: &str) -> &Site {
        let found = self.sites.iter().find(|site| site.hotel == hotel);
        found.unwrap_or_else(|| panic!("There is no hotel {hotel}."))
    }
}

/// A hotel as it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub hotel: String,
    pub owner: Option<Seat>,
    pub built: usize,
    pub night: Money,
    pub worth: Money,
    pub entrances: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stay {
    pub hotel: String,
    pub owed: Money,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub hotel: String,
    pub buildings: usize,
    pub bill: Money,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Auction {
    pub hotel: String,
    pub leader: Option<Seat>,
    pub high_bid: Money,
    pub bidders: Vec<Seat>,
}

/// The legal bids: `low`, `low + step`, ... `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bids {
    pub low: Money,
    pub high: Money,
    pub step: Money,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Roll {
    pub probability: f64,
    pub text: String,
}

/// How a game ended. Places are by seat, and count from 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub reason: Reason,
    pub places: Vec<usize>,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Action {
    /// The notation, such as "plan royal 2".
    pub text: String,
    pub verb: Verb,
    pub hotel: Option<String>,
    /// The buildings of a plan, the space of an entrance or the amount of a bid. Otherwise 0.
    pub number: i64,
    /// For a plan this is the printed total, which the permit die may waive or double.
    pub price: Money,
}

impl Action {
    pub fn pass() -> Self {
        Self::read("pass", 0)
    }

    pub fn claim() -> Self {
        Self::read("claim", 0)
    }

    pub fn bid(amount: Money) -> Self {
        Self::read(&format!("bid {amount}"), 0)
    }

    fn read(text: &str, price: Money) -> Self {
        let (verb, mut words) = Words::split(text);
        let verb = verb.into();
        let hotel = if verb == Verb::Bid {
            None
        } else {
            words.next().map(String::from)
        };
        let number = words.word().parse().unwrap_or(0);
        let price = if verb == Verb::Bid { number } else { price };
        Self {
            text: text.into(),
            verb,
            hotel,
            number,
            price,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl AsRef<str> for Action {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl AsRef<str> for Roll {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub seat: Seat,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    pub cpu_seconds_left: f64,
    pub cpu_seconds_per_decision: f64,
    pub wall_seconds_left: f64,
}

/// Who acts next in a position, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub seat: Seat,
    pub next: Next,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Legal {
    pub seat: Seat,
    pub next: Next,
    pub actions: Vec<Action>,
    pub bids: Option<Bids>,
    pub rolls: Vec<Roll>,
}

/// The engine refused a command. This is no fault, and the bot may carry on.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineError(pub String);

impl fmt::Display for EngineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl std::error::Error for EngineError {}

/// One bot plays all the games of a sitting.
pub trait Bot {
    /// Returns one of `position.actions`, or a bid. An error ends the bot, which is a fault.
    fn decide(&mut self, game: &mut Game, position: &Position) -> Result<Action>;

    fn start_game(&mut self, _game: &mut Game) {}

    fn end_game(&mut self, _game: &mut Game, _position: &Position) {}
}

/// What a bot knows about the current game apart from the position.
pub struct Game {
    pub seat: Seat,
    pub seats: usize,
    pub ruleset: Ruleset,
    /// Every roll and action so far.
    pub steps: Vec<Step>,
    /// As it stood when this decision was asked, or `None` if the clock is off.
    pub clock: Option<Clock>,
    pub engine: Engine,
    asked_at: Instant,
    note: String,
}

impl Game {
    /// The time left for this game, or infinity if the clock is off. It assumes that you use one thread.
    pub fn seconds_left(&self) -> f64 {
        self.clock.map_or(f64::INFINITY, |clock| {
            clock.cpu_seconds_left.min(clock.wall_seconds_left)
                - self.asked_at.elapsed().as_secs_f64()
        })
    }

    /// Attaches a note to this decision. The replay shows it only to you.
    pub fn note(&mut self, text: impl fmt::Display) {
        self.note = text.to_string();
        if let Some((end, _)) = self.note.char_indices().nth(MAX_NOTE) {
            self.note.truncate(end);
        }
    }
}

/// The real rules, on positions in numbered slots. Its time counts on your clock. Use it only in `decide`.
pub struct Engine {
    input: Box<dyn BufRead>,
    output: Box<dyn FnMut(&str) -> io::Result<()>>,
    deciding: bool,
}

impl Engine {
    pub fn copy(&mut self, from: Slot, to: Slot) -> Result<()> {
        self.ask(&[format!("copy {from} {to}")]).map(drop)
    }

    /// Applies the steps in order. If one is illegal, those before it stay applied.
    ///
    /// Each is an action, a roll, the text of one, or [`SENSIBLE`], [`RANDOM`] or [`ROLLS`].
    pub fn apply(&mut self, slot: Slot, steps: &[impl AsRef<str>]) -> Result<Status> {
        let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
        Ok(self.ask(&[format!("apply {slot} {}", steps.join(", "))])?[0].status())
    }

    /// Puts the position after each of the steps in a slot of its own: `first`, `first + 1`, and so on.
    pub fn expand(
        &mut self,
        from: Slot,
        first: Slot,
        steps: &[impl AsRef<str>],
    ) -> Result<Vec<Status>> {
        let mut commands = Vec::new();
        for (slot, step) in (first..).zip(steps) {
            commands.push(format!("copy {from} {slot}"));
            commands.push(format!("apply {slot} {}", step.as_ref()));
        }
        Ok(self
            .ask(&commands)?
            .chunks(2)
            .map(|pair| pair[1].status())
            .collect())
    }

    /// Seeds the dice of [`SENSIBLE`], [`RANDOM`] and [`ROLLS`]. The top bit of a seed is ignored.
    pub fn seed(&mut self, seed: u64) -> Result<()> {
        self.ask(&[format!("seed {}", seed << 1 >> 1)]).map(drop)
    }

    pub fn legal(&mut self, slot: Slot) -> Result<Legal> {
        let reply = &self.ask(&[format!("legal {slot}")])?[0];
        let Status { seat, next } = reply.status();
        let Position {
            actions,
            bids,
            rolls,
            ..
        } = reply.position();
        Ok(Legal {
            seat,
            next,
            actions,
            bids,
            rolls,
        })
    }

    pub fn show(&mut self, slot: Slot) -> Result<Position> {
        Ok(self.ask(&[format!("show {slot}")])?[0].position())
    }

    /// What the engine's rule of thumb would do.
    pub fn sensible(&mut self, slot: Slot) -> Result<Action> {
        // Only the list of legal actions has the price.
        let replies = self.ask(&[format!("sensible {slot}"), format!("legal {slot}")])?;
        let text = replies[0].last().1.text();
        let listed = replies[1]
            .position()
            .actions
            .into_iter()
            .find(|action| action.text == text);
        Ok(listed.unwrap_or_else(|| Action::read(&text, 0)))
    }

    /// For each slot, each seat's share of the wins in `count` games played to the end.
    /// All the slots get the same dice.
    pub fn playouts(
        &mut self,
        count: usize,
        seed: u64,
        policy: Policy,
        slots: &[Slot],
    ) -> Result<Vec<Vec<f64>>> {
        let policy = match policy {
            Policy::Sensible => SENSIBLE,
            Policy::Random => RANDOM,
        };
        self.ask_shares(
            format!("playouts {count} {} {policy}", seed << 1 >> 1),
            slots,
        )
    }

    /// For each slot, each seat's chance to win by the learned evaluator. Fails if the ruleset has no model.
    pub fn evaluate(&mut self, slots: &[Slot]) -> Result<Vec<Vec<f64>>> {
        self.ask_shares("evaluate".into(), slots)
    }
}

/// Plays until the sitting ends. Load your data first, because start-up is off the clock.
pub fn run(bot: impl Bot) -> Result<()> {
    let mut commands = take_stdout().expect("standard output must be open");
    let output = move |text: &str| {
        io::stdout().flush()?;
        commands.write_all(text.as_bytes())
    };
    play(bot, Box::new(io::stdin().lock()), Box::new(output))
}

/// For tests: plays the given lines of the protocol, and returns the commands that the bot wrote.
pub fn run_script(bot: impl Bot, script: &str) -> Result<String> {
    let written = Rc::new(RefCell::new(String::new()));
    let shared = Rc::clone(&written);
    let output = move |text: &str| {
        shared.borrow_mut().push_str(text);
        Ok(())
    };
    play(
        bot,
        Box::new(io::Cursor::new(script.to_owned())),
        Box::new(output),
    )?;
    Ok(written.take())
}

// The rest is the protocol.

/// Keeps standard output for commands, and sends `print!` to the log, where it cannot mix with them.
#[cfg(unix)]
fn take_stdout() -> io::Result<File> {
    use std::os::unix::io::AsFd;
    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let commands = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and stay so.
    unsafe { dup2(2, 1) };
    Ok(commands.into())
}

#[cfg(windows)]
fn take_stdout() -> io::Result<File> {
    use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};
    #[link(name = "kernel32")]
    extern "system" {
        fn SetStdHandle(which: u32, handle: RawHandle) -> i32;
    }
    const STD_OUTPUT_HANDLE: u32 = -11i32 as u32;
    let commands = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: the handle of standard error stays open.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) };
    Ok(commands.into())
}

fn play(
    mut bot: impl Bot,
    input: Box<dyn BufRead>,
    output: Box<dyn FnMut(&str) -> io::Result<()>>,
) -> Result<()> {
    let mut game = Game::new(Engine {
        input,
        output,
        deciding: false,
    });
    game.engine.write("\n")?; // The bot may have printed half a line while it loaded.
    game.engine.write("@ready\n")?;
    while let Some(block) = game.engine.read_until(&["start", "go", "end"]) {
        let kind = block.last().0;
        if kind == "start" {
            game = Game::new(game.engine);
        }
        game.update(&block);
        match kind {
            "start" => bot.start_game(&mut game),
            "end" => bot.end_game(&mut game, &block.position()),
            _ => {
                game.note.clear();
                game.engine.deciding = true;
                let answer = format!("play {}", bot.decide(&mut game, &block.position())?);
                game.engine.deciding = false;
                match game.note.as_str() {
                    "" => game.engine.send(&[answer])?,
                    note => game.engine.send(&[format!("note {note}"), answer])?,
                }
            }
        }
    }
    Ok(())
}

impl Engine {
    #[inline(never)]
    fn write(&mut self, text: &str) -> Result<()> {
        (self.output)(text).map_err(|error| EngineError(format!("Cannot write a command: {error}")))
    }

    #[inline(never)]
    fn send(&mut self, commands: &[String]) -> Result<()> {
        let mut lines = String::new();
        for command in commands {
            lines.push('@');
            for letter in command.chars() {
                lines.push(if matches!(letter, '\r' | '\n') {
                    ' '
                } else {
                    letter
                });
            }
            lines.push('\n');
        }
        self.write(&lines)
    }

    /// Reads up to a line of one of these kinds, or returns `None` at the end of the input.
    #[inline(never)]
    fn read_until(&mut self, kinds: &[&str]) -> Option<Block> {
        let mut text = String::new();
        loop {
            let last = text.len();
            if self.input.read_line(&mut text).ok()? == 0 {
                return None;
            }
            if kinds.contains(&Words::split(&text[last..]).0) {
                return Some(Block { text, last });
            }
        }
    }

    fn ask(&mut self, commands: &[String]) -> Result<Vec<Block>> {
        if !self.deciding {
            return Err(EngineError("The engine can be used only in decide.".into()));
        }
        let mut replies = Vec::new();
        for batch in commands.chunks(MAX_UNREAD) {
            self.send(batch)?;
            for _ in batch {
                let reply = self.read_until(&["ok", "error"]);
                replies
                    .push(reply.ok_or_else(|| EngineError("The engine did not answer.".into()))?);
            }
        }
        match replies.iter().find(|reply| reply.last().0 == "error") {
            Some(refusal) => Err(EngineError(refusal.last().1.text())),
            None => Ok(replies),
        }
    }

    fn ask_shares(&mut self, mut command: String, slots: &[Slot]) -> Result<Vec<Vec<f64>>> {
        command.extend(slots.iter().map(|slot| format!(" {slot}")));
        let replies = self.ask(&[command])?;
        let lines = replies[0].lines().filter(|line| line.0 == "shares");
        Ok(lines
            .map(|(_, mut words)| words.rest().split_off(1))
            .collect())
    }
}

impl Game {
    #[inline(never)]
    fn new(engine: Engine) -> Self {
        Self {
            seat: 0,
            seats: 0,
            ruleset: Ruleset::default(),
            steps: Vec::new(),
            clock: None,
            engine,
            asked_at: Instant::now(),
            note: String::new(),
        }
    }

    #[inline(never)]
    fn update(&mut self, block: &Block) {
        let rules = &mut self.ruleset;
        self.asked_at = Instant::now();
        self.clock = None;
        for (kind, mut w) in block.lines() {
            match kind {
                "game" => (self.seat, self.seats) = (w.take(), w.take()),
                "step" => self.steps.push(Step {
                    seat: w.take(),
                    text: w.text(),
                }),
                "clock" => {
                    self.clock = Some(Clock {
                        cpu_seconds_left: w.take(),
                        cpu_seconds_per_decision: w.take(),
                        wall_seconds_left: w.take(),
                    })
                }
                "rules" => {
                    (rules.starting_cash, rules.salary) = (w.take(), w.take());
                    (rules.bid_step, rules.max_turns) = (w.take(), w.take());
                    rules.explicit_claims = w.word() == "explicit";
                    (rules.bank_line_after, rules.town_hall_line_after) = (w.take(), w.take());
                }
                "permits" => rules.permits = (0..6).map(|_| w.word().into()).collect(),
                "space" => rules.spaces.push(Space {
                    number: w.take(),
                    kind: w.word().into(),
                    left: w.maybe(),
                    right: w.maybe(),
                }),
                "deed" => rules.deeds.push(Deed {
                    hotel: w.take(),
                    land: w.take(),
                    compulsory: w.take(),
                    entrance: w.take(),
                    first_entrance: w.maybe(),
                    phases: Vec::new(),
                }),
                "phase" => {
                    let (_hotel, _number) = (w.word(), w.word());
                    let deed = rules.deeds.last_mut().expect("a phase follows its deed");
                    deed.phases.push(Phase {
                        cost: w.take(),
                        stars: w.take(),
                        night: w.take(),
                    });
                }
                _ => {}
            }
        }
    }
}

/// Some lines, and where the last one begins.
struct Block {
    text: String,
    last: usize,
}

impl Block {
    fn lines(&self) -> impl Iterator<Item = (&str, Words<'_>)> {
        self.text.lines().map(Words::split)
    }

    fn last(&self) -> (&str, Words<'_>) {
        Words::split(&self.text[self.last..])
    }

    fn status(&self) -> Status {
        let mut w = self.last().1;
        Status {
            seat: w.take(),
            next: w.word().into(),
        }
    }

    fn position(&self) -> Position {
        let mut p = Position::default();
        for (kind, mut w) in self.lines() {
            match kind {
                "position" => {
                    (p.seat, p.mover, p.turns) = (w.take(), w.take(), w.take());
                    p.next = w.word().into();
                }
                "cash" => p.cash = w.rest(),
                "cars" => p.cars = w.rest(),
                "out" => p.out = w.rest(),
                "site" => p.sites.push(Site {
                    hotel: w.take(),
                    owner: w.maybe(),
                    built: w.take(),
                    night: w.take(),
                    worth: w.take(),
                    entrances: w.rest(),
                }),
                "turn" => (p.rolled_six, p.just_built) = (w.word() == "1", w.maybe()),
                "crossed" => {
                    while let Some(line) = w.next() {
                        p.crossed_bank |= line == "bank";
                        p.crossed_town_hall |= line == "town_hall";
                    }
                }
                "served" => p.served = w.rest(),
                "stay" => {
                    p.stay = Some(Stay {
                        hotel: w.take(),
                        owed: w.take(),
                    })
                }
                "project" => {
                    p.project = Some(Project {
                        hotel: w.take(),
                        buildings: w.take(),
                        bill: w.take(),
                    })
                }
                "auction" => {
                    p.auction = Some(Auction {
                        hotel: w.take(),
                        leader: w.maybe(),
                        high_bid: w.take(),
                        bidders: w.rest(),
                    })
                }
                "action" => {
                    let price = w.take();
                    p.actions.push(Action::read(&w.text(), price));
                }
                "bids" => {
                    p.bids = Some(Bids {
                        low: w.take(),
                        high: w.take(),
                        step: w.take(),
                    })
                }
                "roll" => p.rolls.push(Roll {
                    probability: w.take(),
                    text: w.text(),
                }),
                "result" => {
                    p.result = Some(Outcome {
                        reason: w.word().into(),
                        places: w.rest(),
                    })
                }
                _ => {}
            }
        }
        p
    }
}

/// The words of a line that have not been read yet.
struct Words<'a>(std::str::SplitAsciiWhitespace<'a>);

impl<'a> Words<'a> {
    #[inline(never)]
    fn next(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    /// A line's kind, and its other words.
    #[inline(never)]
    fn split(line: &'a str) -> (&'a str, Self) {
        let mut words = Self(line.split_ascii_whitespace());
        (words.word(), words)
    }

    fn word(&mut self) -> &'a str {
        self.next().unwrap_or_default()
    }

    #[inline(never)]
    fn take<T: FromStr>(&mut self) -> T {
        parse(self.word())
    }

    #[inline(never)]
    fn maybe<T: FromStr>(&mut self) -> Option<T> {
        Some(self.word()).filter(|&word| word != "-").map(parse)
    }

    #[inline(never)]
    fn rest<T: FromStr>(&mut self) -> Vec<T> {
        let mut values = Vec::new();
        while let Some(word) = self.next() {
            values.push(parse(word));
        }
        values
    }

    #[inline(never)]
    fn text(&mut self) -> String {
        let mut text = String::new();
        while let Some(word) = self.next() {
            text += word;
            text += " ";
        }
        text.pop();
        text
    }
}

fn parse<T: FromStr>(word: &str) -> T {
    word.parse()
        .unwrap_or_else(|_| panic!("Expected a number, but got {word:?}."))
}
