//! A state that cannot make the journey to a client is refused, and the cause is named.

use std::collections::{BTreeMap, HashMap};

use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::net::*;
use backspin::replay::SelfCheck;
use backspin::world::BodyBuilder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Its rules do this to each state.
struct Keeping<State>(fn(&mut State));

impl<State: Clone + PartialEq + Serialize + DeserializeOwned> Game for Keeping<State> {
    type Input = ();
    type State = State;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &State, out: &mut BodyBuilder) {
        out.sphere(0.5).mass(1.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &(), state: &mut State, _: ()) {
        self.0(state);
    }
}

fn server<State: 'static>(rule: fn(&mut State)) -> Server<'static, Keeping<State>>
where
    Keeping<State>: Game,
{
    let capacity = Capacity::new().with_bodies(1).with_peers(1);
    Server::new(Keeping(rule), ServerConfig::new(), capacity).unwrap()
}

fn refusal<State>(state: State) -> String
where
    State: Clone + PartialEq + Serialize + DeserializeOwned + 'static,
{
    let mut server = server(|_| {});
    let cause = server.spawn((), state, Motion::default()).unwrap_err();
    assert!(server.world().is_empty());
    cause.to_string()
}

#[test]
fn spawn_refuses_what_postcard_cannot_carry() {
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Running { speed: u8 },
    }
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Count(u8),
    }
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        extras: BTreeMap<String, u8>,
    }

    assert!(refusal(Tagged::Running { speed: 1 }).contains("internally tagged"));
    assert!(refusal(Untagged::Count(1)).contains("untagged"));
    assert!(refusal(Flattened { extras: BTreeMap::new() }).contains("flatten"));
    assert!(refusal((0..40u8).map(|it| (it, it)).collect::<HashMap<_, _>>()).contains("HashMap"));
}

#[test]
fn a_hash_map_that_fills_after_the_spawn_is_named_by_the_self_check() {
    #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
    struct Bag {
        gold: u8,
        items: HashMap<u8, u8>,
    }
    let mut server = server(|bag: &mut Bag| _ = bag.items.insert(bag.items.len() as u8, 1));
    server.spawn((), Bag::default(), Motion::default()).unwrap();
    server.start_self_check(SelfCheck::new(2, server.capacity()).unwrap());
    (0..40).for_each(|tick| server.step(crate::rig::ms(17 * tick), &Level::empty()));
    let cause = server.self_check().unwrap_err().to_string();
    assert!(cause.contains("state.items"), "{cause}");
}
