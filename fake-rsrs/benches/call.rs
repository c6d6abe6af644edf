//! A benchmark of one call through the installed script, minus the time that starting `true` takes.

use std::process::{Command, Stdio};
use std::time::Instant;

use fake_rsrs::{Engine, Memory, Setup};

const RUNS: usize = 300;

fn time_ms(command: &mut Command) -> f64 {
    // Cargo's library path would slow the start of every program.
    command.env_clear().stdout(Stdio::null());
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    start.elapsed().as_secs_f64() * 1000.0
}

fn main() {
    let dir = tempfile::tempdir().unwrap();
    let memory = |n| Memory {
        title: format!("Note topic{n}"),
        content: "Lighthouse deploys go through the canary pool first.".into(),
        ..Memory::default()
    };
    let setup = Setup { memories: (0..10).map(memory).collect(), ..Setup::default() };
    let script = dir.path().join("rsrs");
    let program = [env!("CARGO_BIN_EXE_fake-rsrs").into(), "__engine".into()];
    let reset = || Engine::create(dir.path(), &setup).unwrap();
    reset().install(&script, &program, "bench").unwrap();

    for call in ["status --json", "recall topic3 --titles --json", "remember fresh --importance important --json"] {
        // Each call is paired with a run of `true`, so that a change in the machine's load affects both.
        let mut extra = Vec::new();
        for _ in 0..RUNS {
            reset();
            let baseline = time_ms(&mut Command::new("/usr/bin/true"));
            extra.push(time_ms(Command::new(&script).args(call.split(' '))) - baseline);
        }
        extra.sort_by(f64::total_cmp);
        println!("{:+.2} ms  {call}", extra[RUNS / 2]);
    }
}
