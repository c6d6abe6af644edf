//! Helpers for threads that may panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Returns the value of a joined thread. If that thread panicked, the panic continues in this one.
pub fn value_or_panic<T>(joined: std::thread::Result<T>) -> T {
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Locks `mutex`, even if a thread panicked while it held the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` for each item, on `threads` threads. The results are in the order of the items.
pub fn map_in_threads<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next_item = || lock(&queue).next();
    let work_off = || Vec::from_iter(std::iter::from_fn(next_item).map(|(index, item)| (index, work(item))));
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|_| scope.spawn(work_off)).collect();
        running.into_iter().flat_map(|thread| value_or_panic(thread.join())).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
