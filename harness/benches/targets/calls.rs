//! One call of the fake engine, and one prompt hook of each kind, timed in turns so that all meet the same machine.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use fake_rsrs::{Engine, Memory, Setup};
use respire_conform::host::{self, EventData, Launch, Turn, Unknowns};
use respire_conform::model::Event;
use respire_conform::os::write_file;
use respire_conform::plugin::copy_tree;
use respire_conform::sandbox::{Sandbox, Tools};

use crate::measure::{HARNESS, PROGRAM_VARIABLE, note, verdict};

const ROUNDS: usize = 200;
const TITLE: &str = "deploy pipeline builds with vite";

struct TimedCommand {
    name: String,
    launch: Launch,
    stdin: PathBuf,
    milliseconds: Vec<f64>,
}

pub fn measure(plugins: &[PathBuf]) {
    let scratch = tempfile::tempdir().unwrap();
    let sandbox = Sandbox::create(
        &scratch.path().join("sandbox"),
        &Tools::gather(&scratch.path().join("tools"), &[], respire_conform::engine::PACKAGE_WORD).unwrap().folder,
    )
    .unwrap();
    let setup = Setup {
        memories: vec![Memory { title: TITLE.into(), ..Memory::default() }],
        filler: 42,
        model: true,
        home: sandbox.home.clone(),
        ..Setup::default()
    };
    let engine = Engine::create(&scratch.path().join("engine"), &setup).unwrap();
    engine
        .install(
            &sandbox.bin().join("rsrs"),
            &[OsString::from(&*HARNESS), respire_conform::engine::COMMAND.into()],
            "path",
        )
        .unwrap();

    let adapter = build_adapter();
    let packaged = scratch.path().join("adapter");
    respire_adapter::package("kimi", &packaged, &respire_adapter::Program::Binary(adapter.clone())).unwrap();
    let ours = hook_of("the packaged adapter", &packaged, &sandbox);
    let like_ours = |name: &str, argv: &[&str]| TimedCommand {
        name: name.to_owned(),
        launch: Launch {
            argv: argv.iter().map(|word| (*word).to_owned()).collect(),
            cwd: Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/plugins"),
            ..ours.launch.clone()
        },
        stdin: ours.stdin.clone(),
        milliseconds: Vec::new(),
    };
    let mut commands = vec![
        like_ours("/bin/true", &["/bin/true"]),
        like_ours(
            "the fake engine",
            &[sandbox.bin().join("rsrs").to_str().unwrap(), "recall", "deploy pipeline", "--titles", "--json"],
        ),
        like_ours("a minimal Python hook", &["/bin/sh", "-c", "python3 hook.py"]),
        like_ours("a minimal Node hook", &["/bin/sh", "-c", "node hook.mjs"]),
    ];
    commands
        .extend(plugins.iter().map(|folder| hook_of(&folder.display().to_string(), folder, &sandbox)).chain([ours]));
    for _ in 0..ROUNDS {
        for command in &mut commands {
            command.time_once();
        }
    }

    println!("\nOne process, median of {ROUNDS}");
    for command in &commands {
        note(&command.name, format!("{:.2} ms", command.median()));
    }
    let bare = commands[0].median();
    let call = commands[1].median();
    let ours = commands[commands.len() - 1].median();
    verdict("the fake engine over /bin/true", format!("{:.2} ms", call - bare), "at most 2 ms", call - bare <= 2.0);
    for other in &commands[2..commands.len() - 1] {
        verdict(
            &format!("the adapter over {}", other.name),
            format!("{:.3}", ours / other.median()),
            "at most 0.1",
            ours / other.median() <= 0.1,
        );
    }
    let megabytes = fs::metadata(adapter).unwrap().len() as f64 / 1e6;
    verdict("the adapter's size", format!("{megabytes:.1} MB"), "under 5 MB", megabytes < 5.0);
}

/// `cargo bench` builds only this package's program.
fn build_adapter() -> PathBuf {
    if std::env::var_os(PROGRAM_VARIABLE).is_none() {
        let arguments = ["build", "--quiet", "--release", "--workspace", "--bin", "respire-adapter"];
        assert!(Command::new(env!("CARGO")).args(arguments).status().unwrap().success());
    }
    HARNESS.with_file_name("respire-adapter")
}

/// The prompt hook of a copy of `folder`, as its host would start it.
fn hook_of(name: &str, folder: &Path, sandbox: &Sandbox) -> TimedCommand {
    let host = host::detect(folder)[0];
    let unknowns = Unknowns::default();
    let plugin = host.load(folder, &unknowns).unwrap();
    let hooks = host.hooks().unwrap();
    let mut installed = host::InstalledPlugin::new(host, &plugin, sandbox);
    installed.root = tempfile::tempdir_in(&sandbox.home).unwrap().keep();
    copy_tree(&folder.join(&plugin.subfolder), &installed.root).unwrap();
    let stdin = installed.root.with_extension("json");
    let turn = Turn::new(installed, "session".into(), "turn".into());
    let event_data = EventData::Prompt { parts: vec!["deploy pipeline".into()], image: None, refired: false };
    write_file(&stdin, &hooks.payload(&event_data, &turn).to_string()).unwrap();
    let launch = hooks.launch(plugin.hooks_on(Event::Prompt).next().unwrap(), &turn, &unknowns);
    TimedCommand { name: name.to_owned(), launch, stdin, milliseconds: Vec::new() }
}

impl TimedCommand {
    fn time_once(&mut self) {
        let mut command = self.launch.command();
        command.stdin(File::open(&self.stdin).unwrap()).stderr(Stdio::inherit());
        let began = Instant::now();
        let output = command.output().unwrap();
        self.milliseconds.push(began.elapsed().as_secs_f64() * 1000.0);
        assert!(
            self.name == "/bin/true" || String::from_utf8_lossy(&output.stdout).contains(TITLE),
            "{} recalled nothing",
            self.name
        );
    }

    fn median(&self) -> f64 {
        let mut sorted = self.milliseconds.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }
}
