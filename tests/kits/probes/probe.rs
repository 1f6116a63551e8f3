//! Prints what the kit shows it. test_conformance.py says what each line must hold.

mod hotel;

use hotel::*;
use std::fmt::Debug;
use std::io::Write;

fn emit(tag: &str, value: impl Debug) {
    println!("\n# {tag} {value:?}");
}

fn attempt(tag: &str, result: Result<impl Debug>) {
    match result {
        Ok(value) => emit(tag, value),
        Err(error) => emit(&format!("{tag}_error"), error.to_string()),
    }
}

struct Echo;

impl Bot for Echo {
    fn decide(&mut self, game: &mut Game, position: &Position) -> Result<Action> {
        emit("script_ruleset", &game.ruleset);
        emit("script_position", position);
        emit("script_unlimited", game.seconds_left() == f64::INFINITY);
        emit("script_show", game.engine.show(REAL)?);
        Ok(position.actions[0].clone())
    }
}

struct Probe;

impl Bot for Probe {
    fn start_game(&mut self, game: &mut Game) {
        emit("table", [game.seat, game.seats]);
        emit("ruleset", &game.ruleset);
        emit("deed", game.ruleset.deed("royal"));
        emit("made", [Action::pass(), Action::claim(), Action::bid(350)]);
        attempt("early", game.engine.show(REAL));
    }

    fn decide(&mut self, game: &mut Game, position: &Position) -> Result<Action> {
        if game.ruleset.salary == 13 {
            game.engine.show(99)?;
        }
        emit("position", position);
        emit("site", position.site("royal"));
        emit("step_count", game.steps.len());
        emit("clock", game.clock);
        emit("seconds_left", game.seconds_left());
        let engine = &mut game.engine;
        let usual = engine.sensible(REAL)?;
        emit("sensible", &usual);
        attempt(
            "illegal",
            engine.expand(REAL, 2, &["buy nowhere\n", &usual.text]),
        );
        engine.copy(REAL, 1)?;
        emit("apply", engine.apply(1, &[&usual])?);
        emit("show", engine.show(1)?);
        emit("legal", engine.legal(1)?);
        engine.seed(position.turns as u64)?;
        emit("walk", engine.apply(1, &[RANDOM, SENSIBLE, ROLLS])?);
        let actions: Vec<_> = position.actions.iter().cycle().take(40).collect();
        emit("expand", engine.expand(REAL, 2, &actions)?);
        emit(
            "playouts",
            engine.playouts(3, u64::MAX, Policy::Sensible, &[REAL, 2, 41])?,
        );
        emit(
            "random_playouts",
            engine.playouts(3, 7, Policy::Random, &[1])?,
        );
        attempt("evaluate", engine.evaluate(&[REAL, 1]));
        print!("@play nonsense\nhalf a line");
        if position.turns % 2 == 1 {
            game.note(format!("é\n{}", "x".repeat(100000)));
        }
        Ok(usual)
    }

    fn end_game(&mut self, game: &mut Game, position: &Position) {
        emit("end", position);
        emit("steps", &game.steps);
    }
}

fn main() -> Result<()> {
    emit(
        "script_written",
        run_script(Echo, &std::fs::read_to_string("script.txt").unwrap())?,
    );
    print!("half a line");
    std::io::stdout().flush().unwrap();
    run(Probe)
}
