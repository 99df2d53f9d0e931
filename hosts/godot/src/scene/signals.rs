//! A match's events, as signals.

use backspin::world::{Event, EventKind};
use godot::classes::Area3D;
use godot::prelude::*;

use super::{Map, Puppets};
use crate::convert::{point, vector3};

/// Calls that run users' scripts. They wait until the match is no longer borrowed, so that a script may call it in turn.
#[derive(Default)]
pub struct Outbox(Vec<Box<dyn FnOnce()>>);

impl Outbox {
    pub fn later(&mut self, call: impl FnOnce() + 'static) {
        self.0.push(Box::new(call));
    }

    /// A node among the `arguments` that an earlier handler has freed is passed as null.
    pub fn signal(&mut self, mut source: Gd<Node>, name: &'static str, arguments: Vec<Variant>) {
        self.later(move || {
            let is_freed = |it: &Variant| it.get_type() == VariantType::OBJECT && !it.booleanize();
            let arguments: Vec<_> = arguments
                .into_iter()
                .map(|it| if is_freed(&it) { Variant::nil() } else { it })
                .collect();
            if source.is_instance_valid() {
                source.emit_signal(name, &arguments);
            }
        });
    }

    /// Tells each body of `event` about it, from its own side.
    pub fn event(
        &mut self,
        event: Event,
        is_withdrawn: bool,
        puppets: &Puppets,
        map: Option<&Map>,
    ) {
        let piece_node = |piece| map?.node_of(piece);
        let sides = [
            Some((event.body, event.other, 1.0)),
            event.other.map(|other| (other, Some(event.body), -1.0)),
        ];
        for (id, other, sign) in sides.into_iter().flatten() {
            let Some(node) = puppets.node(id) else { continue };
            let other = other.and_then(|id| puppets.node(id)).map(Gd::upcast::<Node3D>);
            let area = |piece| {
                let area = piece_node(piece)?.try_cast::<Area3D>().ok()?;
                (area.get_collision_mask() & node.get_collision_layer() != 0)
                    .then(|| vec![area.to_variant()])
            };
            let (name, arguments) = match event.kind {
                EventKind::Hit { point: place, normal, speed, piece, .. } => {
                    let other = other.or_else(|| piece_node(piece?));
                    (
                        "hit",
                        Some(vslice![other, point(place), vector3(normal * sign), speed].to_vec()),
                    )
                }
                EventKind::Touched => ("touched", Some(vec![other.to_variant()])),
                EventKind::Parted => ("parted", Some(vec![other.to_variant()])),
                EventKind::Entered(piece) => ("area_entered", area(piece)),
                EventKind::Left(piece) => ("area_exited", area(piece)),
                EventKind::BodyEntered if sign > 0.0 => {
                    ("body_entered", Some(vec![other.to_variant()]))
                }
                EventKind::BodyLeft if sign > 0.0 => {
                    ("body_exited", Some(vec![other.to_variant()]))
                }
                EventKind::EnteredSensor if sign < 0.0 => {
                    ("body_entered", Some(vec![other.to_variant()]))
                }
                EventKind::LeftSensor if sign < 0.0 => {
                    ("body_exited", Some(vec![other.to_variant()]))
                }
                EventKind::OutOfBounds => ("out_of_bounds", Some(Vec::new())),
                _ => continue,
            };
            match arguments {
                Some(arguments) if is_withdrawn => {
                    let arguments =
                        vslice![StringName::from(name), VarArray::from_iter(arguments)].to_vec();
                    self.signal(node.upcast(), "withdrawn", arguments);
                }
                Some(arguments) => self.signal(node.upcast(), name, arguments),
                None => {}
            }
        }
    }

    pub fn deliver(self) {
        self.0.into_iter().for_each(|call| call());
    }
}
