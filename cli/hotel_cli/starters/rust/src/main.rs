//! A Hotel bot that buys the most expensive thing that it can safely afford.

mod hotel;
mod search;

use hotel::{Action, Bids, Bot, Game, Money, Next, Position, Result, Verb};

const SEARCH: bool = false; // Set this to true to play the example in search.rs.
const RESERVE: Money = 1500; // Cash kept back for nights in other players' hotels.
const MAX_SITES: usize = 3; // Land earns nothing until it is built on.

struct MyBot;

impl Bot for MyBot {
    fn decide(&mut self, game: &mut Game, position: &Position) -> Result<Action> {
        if let (Some(auction), Some(bids)) = (&position.auction, position.bids) {
            return Ok(bid(position, &auction.hotel, bids));
        }
        Ok(match position.next {
            Next::Claim => Action::claim(),
            // There is a debt to pay, so passing is not allowed.
            Next::Sell => position.actions[0].clone(),
            _ => {
                let wanted = position.actions.iter().filter(|each| wants(position, each));
                let count = wanted.clone().count();
                game.note(format!("{count} to choose from")); // Shown in the replay, only to you.
                let dearest = wanted.min_by_key(|action| -action.price);
                dearest.cloned().unwrap_or_else(Action::pass)
            }
        })
    }
}

fn wants(position: &Position, action: &Action) -> bool {
    let owned = position
        .sites
        .iter()
        .filter(|site| site.owner == Some(position.seat));
    let risk = match action.verb {
        Verb::Pass => return false,
        Verb::Buy if owned.count() >= MAX_SITES => return false,
        Verb::Plan => 2 * action.price, // The permit die can double the bill.
        _ => action.price,
    };
    risk == 0 || risk <= position.cash[position.seat] - RESERVE
}

/// One bid, of up to half of what the lot cost.
fn bid(position: &Position, lot: &str, bids: Bids) -> Action {
    let spare = position.cash[position.seat] - RESERVE;
    let limit = spare.min(position.site(lot).worth / 2).min(bids.high);
    if limit < bids.low {
        return Action::pass();
    }
    Action::bid(limit - (limit - bids.low) % bids.step)
}

fn main() -> Result<()> {
    if SEARCH {
        hotel::run(search::Searcher)
    } else {
        hotel::run(MyBot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer_land(cash: Money) -> String {
        let script = format!(
            "position 0 0 1 buy
            cash {cash} 12000
            action 0 pass
            action 2500 buy royal
            go"
        );
        hotel::run_script(MyBot, &script).unwrap()
    }

    #[test]
    fn it_buys_land_that_it_can_afford() {
        assert!(offer_land(12000).contains("@play buy royal"));
    }

    #[test]
    fn it_keeps_its_reserve() {
        assert!(offer_land(2600).contains("@play pass"));
    }
}
