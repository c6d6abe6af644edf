//! Safe forms of the Windows calls for jobs, consoles and handles.

use std::os::windows::io::{AsRawHandle, BorrowedHandle, HandleOrNull, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{AttachConsole, GetConsoleProcessList};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SET_QUOTA, PROCESS_TERMINATE,
};

/// A Job Object, which is a group of processes.
pub struct Job(OwnedHandle);

impl Job {
    /// Creates an empty job with the `JOB_OBJECT_LIMIT_` flags in `limits`.
    pub fn new(limits: u32) -> io::Result<Self> {
        // SAFETY: Both arguments may be null. The result is null or a new handle that nothing else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let handle = OwnedHandle::try_from(handle).map_err(|_| io::Error::last_os_error())?;
        let mut settings = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        settings.BasicLimitInformation.LimitFlags = limits;
        let (address, size) = (ptr::from_ref(&settings).cast(), size_of_val(&settings) as u32);
        // SAFETY: The address and the size are those of a structure of the named kind.
        if unsafe { SetInformationJobObject(handle.as_raw_handle(), JobObjectExtendedLimitInformation, address, size) }
            == 0
        {
            return Err(io::Error::last_os_error());
        }
        Ok(Self(handle))
    }

    /// Adds a process. A failure is ignored, because the process may have ended already.
    pub fn add(&self, process: BorrowedHandle<'_>) {
        // SAFETY: Both handles are open.
        unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) };
    }

    pub fn holds(&self, process: BorrowedHandle<'_>) -> bool {
        let mut answer = 0;
        // SAFETY: Both handles are open, and `answer` outlives the call.
        unsafe { IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut answer) };
        answer != 0
    }

    pub fn kill(&self) {
        // SAFETY: The handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Opens a process with the rights that [`Job`] needs.
pub fn open_process(id: u32) -> Option<OwnedHandle> {
    let rights = PROCESS_QUERY_INFORMATION | PROCESS_SET_QUOTA | PROCESS_TERMINATE;
    // SAFETY: The result is null or a new handle that nothing else owns.
    unsafe { HandleOrNull::from_raw_handle(OpenProcess(rights, 0, id)) }.try_into().ok()
}

/// Returns the ids of the processes that share this program's console. There are none if it has no console.
pub fn console_processes() -> Vec<u32> {
    let mut ids = vec![0; 64];
    loop {
        // SAFETY: The list has room for the given number of ids.
        let count = unsafe { GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) } as usize;
        let fitted = count <= ids.len();
        ids.resize(count, 0);
        if fitted {
            return ids;
        }
    }
}

/// Makes this program, which has no console, share that of another process.
pub fn join_console_of(id: u32) {
    // SAFETY: The call takes only a number.
    unsafe { AttachConsole(id) };
}

/// Keeps children from inheriting the host's pipes. The Runtime would hold them open, and the host would wait for it.
pub fn keep_standard_handles_private() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: The call only changes a flag, and fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
