//! `open-bundle FILE` prints the median seconds that uescope, then symbolic-unreal, takes to open a crash bundle
//! and parse its context and log.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;
use uescope::NamedSource;

const RUNS: usize = 101;

fn print_median(work: impl Fn()) {
    let mut times = [0.0; RUNS].map(|_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    println!("{}", times[RUNS / 2]);
}

fn main() {
    let name = std::env::args().nth(1).expect("a bundle's path");
    let bytes = Arc::new(std::fs::read(&name).expect("a readable file"));
    let files = [NamedSource { name, bytes: bytes.clone() }];
    print_median(|| drop(black_box(uescope::crash::read(&files).next().expect("a report").expect("a sound report"))));
    #[cfg(feature = "peer")]
    print_median(|| {
        let crash = symbolic_unreal::Unreal4Crash::parse(&bytes).expect("a sound report");
        black_box((crash.context().expect("a context"), crash.logs(usize::MAX).expect("a log")));
    });
}
