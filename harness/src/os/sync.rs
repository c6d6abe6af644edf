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
