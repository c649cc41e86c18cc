// A free function, a generic one, and methods with and without a trait.
use std::hint::black_box;

struct Grid(u64);

trait Shape {
    fn area(&self) -> u64;
}

impl Shape for Grid {
    #[inline(never)]
    fn area(&self) -> u64 {
        black_box(self.0 * self.0)
    }
}

impl Grid {
    #[inline(never)]
    fn cells(&self) -> u64 {
        black_box(self.0 + 1)
    }
}

mod sim {
    #[inline(never)]
    pub fn solve(steps: u64) -> u64 {
        (0..steps).map(|step| step * 3).sum()
    }

    #[inline(never)]
    pub fn twice<T: Copy>(value: T) -> (T, T) {
        (value, value)
    }
}

fn main() {
    let grid = Grid(black_box(4));
    black_box((grid.area(), grid.cells(), sim::solve(9), sim::twice(1u8)));
}
