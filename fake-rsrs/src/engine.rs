//! The [`Engine`] handle, through which a test creates, controls and inspects a fake engine.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, absolute};

use crate::Memory;
use crate::answer::Interface;
use crate::fault::Schedule;
use crate::home::Home;
use crate::instruction_files::TARGETS;
use crate::journal::Journal;
use crate::library::Entry;
use crate::library::Library;
use crate::world::World;
use crate::{Call, Error, Fault, Generation, InjectState, Reply, Request, Setup, State, answer, shim};

/// A handle on an engine's folder. Any number of handles and processes may use one at once.
#[derive(Debug, Clone)]
pub struct Engine {
    dir: PathBuf,
}

impl Engine {
    /// Creates an engine in `dir`. An engine that is already there is reset.
    pub fn create(dir: &Path, setup: &Setup) -> Result<Engine, Error> {
        let engine = Engine { dir: absolute(dir).map_err(Error::io(dir))? };
        let mut world = World {
            generation: setup.generation,
            state: setup.state,
            faults: Schedule::new(setup.faults.clone())?,
            launcher: setup.launcher,
            model: setup.model,
            model_profile: setup.model_profile.clone(),
            metadata_enabled: false,
            debris_marker: setup.debris_marker.clone(),
            home: engine.home_at(&setup.home)?,
            library: Library::seeded(setup)?,
        };
        world.enter(setup.state);
        fs::create_dir_all(dir).map_err(Error::io(dir))?;
        world.home.set_model(setup.model)?;
        world.update_runtime_files()?;
        let journal = Journal::lock(dir)?;
        journal.clear()?;
        world.save(dir, &[])?;
        Ok(engine)
    }

    /// Opens a folder that [`Engine::create`] made.
    pub fn open(dir: &Path) -> Result<Engine, Error> {
        if !Journal::file(dir).is_file() {
            return Err(Error::NotAnEngine(dir.to_owned()));
        }
        Ok(Engine { dir: absolute(dir).map_err(Error::io(dir))? })
    }

    pub fn set_state(&self, state: State) -> Result<(), Error> {
        self.change(|world| {
            world.enter(state);
            world.update_runtime_files()
        })
    }

    pub fn set_generation(&self, generation: Generation) -> Result<(), Error> {
        self.change(|world| {
            world.generation = generation;
            world.update_runtime_files()
        })
    }

    /// Sets the name of another embedding model that the library uses. Empty means none.
    pub fn set_model_profile(&self, name: &str) -> Result<(), Error> {
        self.change(|world| {
            name.clone_into(&mut world.model_profile);
            Ok(())
        })
    }

    /// Returns the paths of the runtime's files under the engine's HOME, whether they exist or not.
    pub fn runtime_files(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(self.world()?.home.runtime_files())
    }

    /// Replaces the faults and resets their call counts.
    pub fn set_faults(&self, faults: Vec<Fault>) -> Result<(), Error> {
        self.change(|world| {
            world.faults = Schedule::new(faults)?;
            Ok(())
        })
    }

    /// Sets whether a child of the started process does the work, as with npm's `rsrs`.
    pub fn set_launcher(&self, launcher: bool) -> Result<(), Error> {
        self.change(|world| {
            world.launcher = launcher;
            Ok(())
        })
    }

    /// Sets the number of extra entries that are counted and never match.
    pub fn set_filler(&self, filler: u32) -> Result<(), Error> {
        self.change(|world| {
            world.library.filler = filler;
            Ok(())
        })
    }

    /// Creates or removes the empty folder `<home>/.rsrs/models/bge-m3`.
    pub fn set_model(&self, model: bool) -> Result<(), Error> {
        self.change(|world| {
            world.model = model;
            world.home.set_model(model)
        })
    }

    /// Changes the engine's HOME. The model folder and the runtime's files go with it, and instruction files do not.
    pub fn set_home(&self, home: &Path) -> Result<(), Error> {
        self.change(|world| {
            world.home.set_model(false)?;
            world.home = self.home_at(home)?;
            world.update_runtime_files()?;
            world.home.set_model(world.model)
        })
    }

    /// Replaces or removes the instruction file of every inject target under the engine's HOME.
    pub fn set_inject_state(&self, state: InjectState) -> Result<(), Error> {
        self.change(|world| {
            for target in &TARGETS {
                target.put(&world.home, state)?;
            }
            Ok(())
        })
    }

    /// Returns every call so far, in the order in which they were answered.
    pub fn journal(&self) -> Result<Vec<Call>, Error> {
        Journal::lock(&self.dir)?.read()
    }

    /// Returns the memories that the library holds now, oldest first.
    pub fn memories(&self) -> Result<Vec<Memory>, Error> {
        let to_memory = |entry: &Entry| Memory {
            id: Some(entry.id.clone()),
            title: entry.title.clone(),
            content: entry.content.clone(),
            trivial: entry.trivial,
            score: entry.fixed_score,
            parent: Some(entry.parent_id.clone()).filter(|id| !id.is_empty()),
            superseded_by: entry.superseded_by.clone(),
        };
        Ok(self.world()?.library.live().map(to_memory).collect())
    }

    /// Changes the title of the memory with this id, without a call in the journal.
    pub fn set_title(&self, id: &str, title: &str) -> Result<(), Error> {
        self.change(|world| {
            if let Some(entry) = world.library.get(id).cloned() {
                world.library.put(Entry { title: title.to_owned(), ..entry });
            }
            Ok(())
        })
    }

    /// Writes an executable script at `path` that acts as `rsrs`. It execs `program`, which must
    /// pass its further arguments to [`crate::serve`]. Its calls are journalled with `label`.
    ///
    /// On Windows, `path` becomes a copy of the program, which must read [`crate::installed_arguments`].
    pub fn install(&self, path: &Path, program: &[OsString], label: &str) -> Result<(), Error> {
        shim::write(path, program, &self.dir, label).map_err(Error::io(path))
    }

    /// Answers one call and writes it to the journal. The caller must wait for the reply's delay.
    pub fn answer(&self, request: &Request) -> Result<Reply, Error> {
        self.journalled(|world| {
            let reply = answer::answer(world, request, Interface::CommandLine);
            (reply.call.clone(), reply)
        })
    }

    /// Runs `work` under the folder's lock, and journals the call that it returns.
    pub(crate) fn journalled<T>(&self, work: impl FnOnce(&mut World) -> (Call, T)) -> Result<T, Error> {
        let journal = Journal::lock(&self.dir)?;
        let (mut world, before) = World::load(&self.dir)?;
        let (call, result) = work(&mut world);
        // The journal is written first, so that a kill cannot leave a write that is missing from the journal.
        journal.append(&call)?;
        world.save(&self.dir, &before)?;
        Ok(result)
    }

    /// Journals a call that its transport refused.
    pub(crate) fn record(&self, call: &Call) -> Result<(), Error> {
        Journal::lock(&self.dir)?.append(call)
    }

    /// Returns a copy of the engine's current state.
    pub(crate) fn world(&self) -> Result<World, Error> {
        let _lock = Journal::lock(&self.dir)?;
        Ok(World::load(&self.dir)?.0)
    }

    /// Changes the engine's state under the folder's lock.
    fn change(&self, edit: impl FnOnce(&mut World) -> Result<(), Error>) -> Result<(), Error> {
        let _lock = Journal::lock(&self.dir)?;
        let (mut world, before) = World::load(&self.dir)?;
        edit(&mut world)?;
        world.save(&self.dir, &before)
    }

    fn home_at(&self, path: &Path) -> Result<Home, Error> {
        if path.as_os_str().is_empty() {
            return Ok(Home(self.dir.join("home")));
        }
        absolute(path).map(Home).map_err(Error::io(path))
    }
}
