//! What starting and ending other programs takes on Windows.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::ptr::null;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// The file that a shell would run. `Command` tries only `.exe`, and `npm` is `npm.cmd`.
pub fn find_program(name: &OsStr, path: Option<&OsStr>) -> OsString {
    let here = std::env::current_dir().unwrap_or_default();
    which::which_in(name, path, here).map_or_else(|_| name.into(), Into::into)
}

/// Lets a command outlive us and our console. It gets a hidden console of its own, so that the
/// programs that it starts open no windows.
pub fn detach(command: &mut std::process::Command) {
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
    // It would inherit our output besides its own, and whoever reads ours would wait for its end.
    for handle in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: this touches no memory, and only fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Puts a process, and all that it goes on to start, in a job object. They are killed when the
/// handle closes, as it does however we end.
pub fn kill_on_close(child: &tokio::process::Child) -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the result is null or a handle that only we own.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: both handles are open, and `limits` has the type and the size that are stated.
    let is_assigned = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ) != 0
            && AssignProcessToJobObject(job.as_raw_handle(), process) != 0
    };
    (is_assigned.then_some(job)).ok_or_else(io::Error::last_os_error)
}
