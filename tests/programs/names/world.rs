// Each block has a size of its own.
use std::collections::HashMap;
use std::hint::black_box;

#[derive(Clone, Default)]
struct Particle {
    position: [f64; 3],
    mass: f64,
}

struct World {
    particles: Vec<Particle>,
    index: HashMap<u64, u64>,
    log: Vec<u16>,
}

impl World {
    #[inline(never)]
    fn new(count: usize) -> World {
        World {
            particles: vec![Particle::default(); count],
            index: HashMap::with_capacity(count),
            log: Vec::new(),
        }
    }

    #[inline(never)]
    fn note(&mut self, entry: u16) {
        self.log.push(entry);
    }
}

#[inline(never)]
fn make_ranks(count: usize) -> Vec<u32> {
    (0..count).map(|i| i as u32).collect()
}

fn main() {
    let count = black_box(400_000);
    let mut world = World::new(count);
    let ranks = make_ranks(count);
    let mut pairs: Vec<(u64, f64)> = Vec::new();
    for i in 0..count {
        pairs.push((i as u64, 0.5));
        world.note(i as u16);
    }
    let boxed = Box::new([1u8; 600_000]);
    let mut x = 1u64;
    for _ in 0..20_000_000 {
        x = x.wrapping_mul(6364136223846793005).wrapping_add(1);
        world.particles[(x >> 33) as usize % count].mass += 1.0;
    }
    black_box((&world.index, world.particles[0].position, &ranks, &pairs, &boxed));
}
