//! Worker processes. Each worker does a single job in a sandbox of its own, and a pool runs many side by side.

mod job;
pub(crate) mod machine;
mod pool;
mod process;
mod spawn;

pub use job::{HostName, HostTask, Inspect, Job, Play, Task, Work, WorkerMessage};
pub use machine::{MachineFault, on_refused_thread};
pub use pool::{Played, Pool};
pub use process::work;
pub use spawn::{WORKER_COMMAND, try_confinement};
