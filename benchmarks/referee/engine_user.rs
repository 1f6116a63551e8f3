//! Times the engine at the first three decisions of a game. Each note is a count, and the seconds it took.

mod hotel;

use hotel::*;
use std::time::Instant;

const PLAYOUTS_IN_A_CALL: usize = 100;
const CALLS: usize = 50;

/// Steps do nothing once a game is over, so the batch that ends one is timed but not counted.
fn take_steps(engine: &mut Engine, batch: usize, wanted: usize) -> Result<usize> {
    let (steps, mut taken) = (vec![SENSIBLE; batch], 0);
    while taken < wanted {
        engine.copy(REAL, 1)?;
        while engine.apply(1, &steps)?.next != Next::Over {
            taken += batch;
        }
    }
    Ok(taken)
}

struct Timer {
    decisions: usize,
}

impl Bot for Timer {
    fn decide(&mut self, game: &mut Game, _: &Position) -> Result<Action> {
        self.decisions += 1;
        let began = Instant::now();
        let count = match self.decisions {
            1 => {
                for seed in 0..CALLS as u64 {
                    game.engine
                        .playouts(PLAYOUTS_IN_A_CALL, seed, Policy::Sensible, &[REAL])?;
                }
                CALLS * PLAYOUTS_IN_A_CALL
            }
            2 => take_steps(&mut game.engine, 1, 10_000)?,
            3 => take_steps(&mut game.engine, 50, 100_000)?,
            _ => 0,
        };
        game.note(format!("{count} {}", began.elapsed().as_secs_f64()));
        game.engine.sensible(REAL)
    }
}

fn main() -> Result<()> {
    run(Timer { decisions: 0 })
}
