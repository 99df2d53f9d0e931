//! The area of interest

use std::ffi::c_void;

use backspin::geometry::Collision;
use backspin::interest::*;
use backspin::math::Position;

use super::interest_settings::{BsEntity, BsInterestConfig, BsObserver};
use crate::boundary::*;
use crate::engine::collision::BsCollision;
use crate::world::level::BsLevel;

/// One of `BS_RULING_*`: the game's own say on who sees whom. Any other value hides.
pub type BsRuling = u32;
/// Stealth, teams and line of sight decide.
pub const BS_RULING_USUAL: BsRuling = 0;
/// It is seen through walls and stealth.
pub const BS_RULING_SHOW: BsRuling = 1;
/// It is hidden.
pub const BS_RULING_HIDE: BsRuling = 2;

/// One of `BS_VISIBILITY_*`: whether an observer sees an entity, or why not.
pub type BsVisibility = u32;
/// It is seen.
pub const BS_VISIBILITY_VISIBLE: BsVisibility = 0;
/// The level covers it, or the ray budget has not yet paid for its test.
pub const BS_VISIBILITY_OCCLUDED: BsVisibility = 1;
/// It is stealthed, beyond the detection range.
pub const BS_VISIBILITY_STEALTHED: BsVisibility = 2;
/// It is beyond the view distance.
pub const BS_VISIBILITY_OUT_OF_RANGE: BsVisibility = 3;
/// The game's rule hid it, nearer entities took its room, or no update has looked at it yet.
pub const BS_VISIBILITY_WITHHELD: BsVisibility = 4;

/// One of `BS_INTEREST_*`.
pub type BsInterestEventKind = u32;
/// The observer now sees the entity.
pub const BS_INTEREST_ENTERED: BsInterestEventKind = 0;
/// The observer no longer sees the entity.
pub const BS_INTEREST_LEFT: BsInterestEventKind = 1;
/// The entity's centre came into the cell.
pub const BS_INTEREST_ENTERED_CELL: BsInterestEventKind = 2;
/// The entity's centre went out of the cell.
pub const BS_INTEREST_LEFT_CELL: BsInterestEventKind = 3;

/// A cube of the grid, by its number along each axis.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BsCell {
    /// Along x.
    pub x: i32,
    /// Along y.
    pub y: i32,
    /// Along z.
    pub z: i32,
}

impl From<Cell> for BsCell {
    fn from(Cell { x, y, z }: Cell) -> Self {
        Self { x, y, z }
    }
}

/// A change that an update found.
#[repr(C)]
pub struct BsInterestEvent {
    /// What happened.
    pub kind: BsInterestEventKind,
    /// To which entity.
    pub entity: u32,
    /// The observer's index, or `BS_NO_ID` for a change of cell.
    pub observer: u32,
    /// For a change of cell.
    pub cell: BsCell,
}

impl From<InterestEvent> for BsInterestEvent {
    fn from(event: InterestEvent) -> Self {
        let seen =
            |kind, entity, observer| Self { kind, entity, observer, cell: BsCell::default() };
        let moved =
            |kind, entity, cell: Cell| Self { cell: cell.into(), ..seen(kind, entity, BS_NO_ID) };
        match event {
            InterestEvent::Entered { observer, entity } => {
                seen(BS_INTEREST_ENTERED, entity, observer as u32)
            }
            InterestEvent::Left { observer, entity } => {
                seen(BS_INTEREST_LEFT, entity, observer as u32)
            }
            InterestEvent::EnteredCell { entity, cell } => {
                moved(BS_INTEREST_ENTERED_CELL, entity, cell)
            }
            InterestEvent::LeftCell { entity, cell } => moved(BS_INTEREST_LEFT_CELL, entity, cell),
            _ => seen(BS_UNKNOWN, BS_NO_ID, BS_NO_ID),
        }
    }
}

/// What one update did. A pair is an observer and an entity.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsInterestStats {
    /// The size of this struct.
    pub size: u32,
    /// The pairs that are visible or occluded.
    pub nearby: u32,
    /// The pairs that are visible.
    pub visible: u32,
    /// The pairs whose line of sight was tested.
    pub tests: u32,
    /// The rays that those tests cast.
    pub rays: u32,
    /// The tests that did not fit the ray budget.
    pub deferred: u32,
    /// The pairs that are hidden because the observer had no room for them.
    pub crowded_out: u32,
}

impl Growable for BsInterestStats {}

impl From<InterestStats> for BsInterestStats {
    fn from(stats: InterestStats) -> Self {
        let InterestStats { nearby, visible, tests, rays, deferred, crowded_out, .. } = stats;
        Self { size: 0, nearby, visible, tests, rays, deferred, crowded_out }
    }
}

/// Rules on an entity that is in an observer's range.
pub type BsRuleFn =
    Option<extern "C-unwind" fn(user: *mut c_void, observer: u32, entity: u32) -> BsRuling>;
/// Is told of one change.
pub type BsInterestEventFn =
    Option<extern "C-unwind" fn(user: *mut c_void, event: *const BsInterestEvent)>;

/// Keeps track of which entities each observer sees. Answers are as of the last update.
pub struct BsInterest;

impl Handle for BsInterest {
    type Object = Interest<'static>;
}

/// Makes room for so many `entities` and `observers`, who each keep track of the `nearby` entities
/// that matter most. `config` may be null.
#[unsafe(export_name = "bs_interest_create_abi2")]
pub extern "C" fn bs_interest_create(
    config: In<BsInterestConfig>,
    entities: u32,
    observers: u32,
    nearby: u32,
    memory: In<BsMemory>,
    interest: Out<Mut<BsInterest>>,
) -> BsStatus {
    let [entities, observers, nearby] = [entities, observers, nearby].map(|count| count as usize);
    create(memory, interest, |pool| {
        Ok(Interest::new_from(
            config.read_or_default()?.to_rust(),
            entities,
            observers,
            nearby,
            pool,
        )?)
    })
}

/// Frees an area of interest.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_destroy(interest: Mut<BsInterest>) -> BsStatus {
    interest.destroy()
}

/// Adds an entity under an id of the host's choosing, or replaces the one that has it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_set_entity(
    interest: Mut<BsInterest>,
    id: u32,
    entity: In<BsEntity>,
) -> BsStatus {
    guard(|| Ok(interest.write()?.set_entity(entity.read_sized()?.to_rust(id))?))
}

/// Removes an entity. The next update reports that it left.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_remove_entity(interest: Mut<BsInterest>, id: u32) -> BsStatus {
    guard(|| interest.write()?.remove_entity(id).then_some(()).ok_or_else(|| missing("entity", id)))
}

/// Puts an observer at an index below the capacity, or moves the one that is there.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_set_observer(
    interest: Mut<BsInterest>,
    index: u32,
    observer: In<BsObserver>,
) -> BsStatus {
    guard(|| {
        Ok(interest.write()?.set_observer(index as usize, observer.read_sized()?.to_rust())?)
    })
}

/// Removes an observer. Its view ends at once, with no events.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_remove_observer(interest: Mut<BsInterest>, index: u32) -> BsStatus {
    guard(|| {
        let was_there = interest.write()?.remove_observer(index as usize);
        was_there.then_some(()).ok_or_else(|| missing("observer", index))
    })
}

/// Works out what each observer sees at `now`, and reports each change. `rule`, `report` and `stats`
/// may be null.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_interest_update(
    interest: Mut<BsInterest>,
    now: BsTime,
    level: Ref<BsLevel>,
    rule: BsRuleFn,
    report: BsInterestEventFn,
    user: *mut c_void,
    stats: Out<BsInterestStats>,
    size: u32,
) -> BsStatus {
    guard(|| {
        stats.fill_sized_if_wanted(size, || {
            update(interest, now, &*level.read()?, (rule, report, user))
        })
    })
}

/// As `bs_interest_update`, with rays in the host's own collision. A hit that makes no sense counts as cover, and gives
/// an error once the update is done.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_interest_update_in(
    interest: Mut<BsInterest>,
    now: BsTime,
    collision: In<BsCollision>,
    rule: BsRuleFn,
    report: BsInterestEventFn,
    user: *mut c_void,
    stats: Out<BsInterestStats>,
    size: u32,
) -> BsStatus {
    guard(|| {
        stats.fill_sized_if_wanted(size, || {
            collision.with(|it| update(interest, now, it, (rule, report, user)))
        })
    })
}

fn update(
    interest: Mut<BsInterest>,
    now: BsTime,
    collision: &impl Collision,
    (rule, report, user): (BsRuleFn, BsInterestEventFn, *mut c_void),
) -> Outcome<BsInterestStats> {
    let rule = |observer, entity: &Entity| match rule
        .map(|rule| rule(user, observer as u32, entity.id()))
    {
        None | Some(BS_RULING_USUAL) => Ruling::Usual,
        Some(BS_RULING_SHOW) => Ruling::Show,
        Some(_) => Ruling::Hide,
    };
    let report = |event: InterestEvent| {
        if let Some(report) = report {
            report(user, &event.into());
        }
    };
    let stats = interest.write()?.update_with(duration(now), collision, rule, report);
    Ok(stats.fault.map_or(Ok(stats.into()), Err)?)
}

/// Lists the entities that an observer sees, in rising order. One that is not there sees none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_visible(
    interest: Ref<BsInterest>,
    observer: u32,
    ids: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| ids.fill_list(capacity, count, interest.read()?.visible(observer as usize)))
}

/// Whether an observer sees an entity, or why not.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_visibility(
    interest: Ref<BsInterest>,
    observer: u32,
    entity: u32,
    visibility: Out<BsVisibility>,
) -> BsStatus {
    guard(|| {
        visibility.fill(|| match interest.read()?.visibility(observer as usize, entity) {
            Visibility::Visible => Ok(BS_VISIBILITY_VISIBLE),
            Visibility::Occluded => Ok(BS_VISIBILITY_OCCLUDED),
            Visibility::Stealthed => Ok(BS_VISIBILITY_STEALTHED),
            Visibility::OutOfRange => Ok(BS_VISIBILITY_OUT_OF_RANGE),
            Visibility::Withheld => Ok(BS_VISIBILITY_WITHHELD),
            Visibility::Unknown => {
                Err(missing(format_args!("observer {observer}, or no entity"), entity))
            }
            _ => Ok(BS_UNKNOWN),
        })
    })
}

/// The cell that holds a point of the world.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_cell_at(
    interest: Ref<BsInterest>,
    point: Position,
    cell: Out<BsCell>,
) -> BsStatus {
    guard(|| cell.fill(|| Ok(interest.read()?.cell_at(point).into())))
}

/// Lists the entities whose centres are in a cell, in rising order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_interest_members(
    interest: Ref<BsInterest>,
    cell: BsCell,
    ids: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    let BsCell { x, y, z } = cell;
    guard(|| ids.fill_list(capacity, count, interest.read()?.members(Cell { x, y, z })))
}
