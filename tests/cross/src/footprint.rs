//! Measures the flash, RAM and stack that a world of 16 balls takes on a Cortex-M4F.

#![no_std]
#![no_main]

mod platform;

use core::hint::black_box;
use core::mem::MaybeUninit;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, LevelSlot, Piece};
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

use platform::print_line;

const BALLS: usize = 16;
/// The most bytes of flash, and of static RAM, that the program may take.
const MAX_FLASH: usize = 400_000;
const MAX_STATICS: usize = 40_000;
const PAINT: u32 = 0x5ca1_ab1e;

/// The linker script refuses a static that does not begin as zeros.
static mut WORLD: WorldMemory<BALLS> = WorldMemory::new();
static mut LEVEL: [MaybeUninit<LevelSlot>; 6] = [const { MaybeUninit::uninit() }; 6];
static mut SAVED: [u8; 4096] = [0; 4096];

// The linker script gives these their addresses.
unsafe extern "C" {
    static flash_end: u8;
    static ram_start: u8;
    static statics_end: u8;
    static ram_end: u8;
}

fn run() {
    let [flash, start, statics, end] =
        [&raw const flash_end, &raw const ram_start, &raw const statics_end, &raw const ram_end]
            .map(<*const u8>::expose_provenance);
    // Everything between the statics and this function's own frame.
    let words = (statics..end - 1024).step_by(4).map(core::ptr::with_exposed_provenance_mut::<u32>);

    // SAFETY: those words are RAM that nothing uses now, and each static is borrowed only here.
    let deepest = unsafe {
        words.clone().for_each(|word| word.write_volatile(PAINT));
        let (world, level, saved) = (&raw mut WORLD, &raw mut LEVEL, &raw mut SAVED);
        play(&mut *world, fill(&mut *level, || LevelSlot::EMPTY), &mut *saved);
        words.clone().find(|word| word.read_volatile() != PAINT).expect("some stack was used")
    };
    print_line(format_args!("flash   {flash:6} bytes"));
    print_line(format_args!("statics {:6} bytes", statics - start));
    print_line(format_args!("  world {:6} bytes", size_of::<WorldMemory<BALLS>>()));
    print_line(format_args!("stack   {:6} bytes", end - deepest.addr()));
    assert!(flash <= MAX_FLASH, "it takes over {MAX_FLASH} bytes of flash");
    assert!(statics - start <= MAX_STATICS, "it takes over {MAX_STATICS} bytes of static RAM");
}

#[inline(never)]
fn fill<T>(slots: &mut [MaybeUninit<T>], empty: impl Fn() -> T) -> &mut [T] {
    slots.iter_mut().for_each(|slot| _ = slot.write(empty()));
    // SAFETY: every element has just been written.
    unsafe { &mut *(core::ptr::from_mut(slots) as *mut [T]) }
}

/// The balls are thrown into a funnel and pile up. Every ten ticks are played twice.
#[inline(never)]
fn play(memory: &mut WorldMemory<BALLS>, level_slots: &mut [LevelSlot], saved: &mut [u8]) {
    let rim = |x, z| Vec3::new(x, 6.0, z);
    let corners = [Vec3::ZERO, rim(9.0, 0.0), rim(0.0, 9.0), rim(-9.0, 0.0), rim(0.0, -9.0)];
    let funnel = Piece::mesh(&corners, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]]);
    let level = Level::new_in(black_box(&[funnel]), level_slots).unwrap();
    let mut world = World::new_in(black_box(WorldConfig::new()), memory).unwrap();
    throw_balls(&mut world);

    for _ in 0..60 {
        let len = world.save(saved).unwrap();
        let [first, again] = [(); 2].map(|()| {
            world.restore(&saved[..len]).unwrap();
            (0..10).for_each(|_| world.step(&level));
            world.digest()
        });
        assert!(first == again);
    }
    assert!(world.bodies().all(|ball| (0.0..4.0).contains(&ball.position().y)), "no pile formed");
}

/// Apart from `play`, so that the builder is off the stack during a step.
#[inline(never)]
fn throw_balls(world: &mut World<'_>) {
    let (mut rng, mut ball) = (Rng::new(1), BodyBuilder::<0>::with_room());
    ball.material(Material::new(0.5, 0.6)).damping(0.1, 0.5);
    for id in 0..BALLS as u32 {
        let [x, z] = [id % 4, id / 4].map(|step| 1.2 * step as f32 - 1.8);
        let start = Motion::at(Vec3::new(x, 5.0, z)).with_velocity(rng.direction() * 3.0);
        world.insert(BodyId(id), &ball, start).unwrap();
    }
}
