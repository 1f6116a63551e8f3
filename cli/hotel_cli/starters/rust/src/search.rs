//! A bot that tries each action in imagined games, and takes the one that wins most.

use crate::hotel::{Action, Bot, Game, Next, Policy, Position, Result, Slot, REAL};

const PLAYOUTS: usize = 2000; // For one decision, if the clock allows.
const BATCH: usize = 10; // For each action, between two looks at the clock.
const HEAD_START: f64 = 4.0; // Extra wins for the rule of thumb, because a small lead over it is only luck.

pub struct Searcher;

impl Bot for Searcher {
    fn decide(&mut self, game: &mut Game, position: &Position) -> Result<Action> {
        // Spend at most a tenth of the time left, and never the last quarter of a second.
        let stop_at = f64::max(0.9 * game.seconds_left(), 0.25);
        let usual = game.engine.sensible(REAL)?;
        if position.next == Next::Claim {
            return Ok(usual);
        }
        let mut actions = position.actions.clone();
        actions.extend(position.bids.map(|bids| Action::bid(bids.low)));
        actions.retain(|action| *action != usual);
        actions.insert(0, usual);

        let slots: Vec<Slot> = (1..=actions.len()).collect();
        game.engine.expand(REAL, 1, &actions)?;
        let mut wins = vec![0.0; actions.len()];
        wins[0] = HEAD_START;
        let mut played = 0;
        while played < PLAYOUTS && game.seconds_left() >= stop_at {
            let seed = (position.turns * PLAYOUTS + played) as u64;
            let shares = game
                .engine
                .playouts(BATCH, seed, Policy::Sensible, &slots)?;
            for (won, by_seat) in wins.iter_mut().zip(shares) {
                *won += BATCH as f64 * by_seat[position.seat];
            }
            played += BATCH * actions.len();
        }
        game.note(format!("{played} playouts"));
        let best = (0..wins.len()).fold(0, |best, i| if wins[i] > wins[best] { i } else { best });
        Ok(actions.swap_remove(best))
    }
}
