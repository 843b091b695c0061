//! A file system for SQLite whose only kind of file is [`Pages`].
//!
//! SQLite's own way to open bytes as a database wants one writable block with room to grow, which
//! a cap on memory counts in full for each copy.
//!
//! Every callback relies on what SQLite promises a file system: the pointers are valid for the
//! lengths given, a file's methods get a file that [`open_file`] has filled in, and no two calls on
//! one file overlap.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::slice;
use std::sync::Once;

use rusqlite::ffi::{self, SQLITE_OK, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};
use rusqlite::{Connection, OpenFlags};

use super::pages::{Full, PAGE, Pages};

const NAME: &CStr = c"emulator-pages";

/// With its journals in memory and no one to share with, SQLite asks for no other file. Pages are
/// read in place, so the cache need hold only those being changed.
const SETTINGS: &str = "pragma locking_mode = exclusive; pragma journal_mode = memory;
    pragma temp_store = memory; pragma synchronous = off; pragma mmap_size = 2000000000;
    pragma cache_size = 32";

thread_local! {
    /// What [`open`] hands to [`open_file`].
    static OPENING: Cell<Option<Pages>> = const { Cell::new(None) };
}

#[repr(C)]
struct File {
    base: sqlite3_file,
    pages: Box<Pages>,
}

/// A connection to the database in these pages, which it keeps until it closes.
pub(super) fn open(pages: Pages) -> rusqlite::Result<Connection> {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(register);
    OPENING.set(Some(pages));
    let opened = Connection::open_with_flags_and_vfs("copy", OpenFlags::default(), NAME);
    OPENING.set(None);
    let connection = opened?;
    connection.execute_batch(SETTINGS).map(|()| connection)
}

/// The pages of a connection, if [`open`] made it.
pub(super) fn pages_of(connection: &mut Connection) -> Option<&Pages> {
    let mut file: *mut sqlite3_file = null_mut();
    // SAFETY: this request stores one pointer, to a file that lasts as long as the connection.
    // Only a `File` has our methods, and nothing writes to it while the connection is borrowed.
    unsafe {
        ffi::sqlite3_file_control(
            connection.handle(),
            c"main".as_ptr(),
            ffi::SQLITE_FCNTL_FILE_POINTER,
            (&raw mut file).cast(),
        );
        std::ptr::eq(file.as_ref()?.pMethods, &METHODS).then(|| &*pages(file))
    }
}

/// If this fails, so does each [`open`].
fn register() {
    // SAFETY: SQLite's own file system lasts for good, and so does the leaked one. It lends its
    // clock and random numbers, which use none of the fields that are replaced.
    unsafe {
        let Some(system) = ffi::sqlite3_vfs_find(std::ptr::null()).as_ref() else {
            return;
        };
        let ours = sqlite3_vfs {
            szOsFile: size_of::<File>() as c_int,
            pNext: null_mut(),
            zName: NAME.as_ptr(),
            xOpen: Some(open_file),
            xDelete: Some(delete),
            xAccess: Some(exists),
            xFullPathname: Some(full_name),
            ..*system
        };
        ffi::sqlite3_vfs_register(Box::leak(Box::new(ours)), 0);
    }
}

unsafe extern "C" fn open_file(
    _: *mut sqlite3_vfs,
    _: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has `szOsFile` bytes. SQLite closes only a file that has methods.
    unsafe {
        let Some(pages) = OPENING.take().map(Box::new) else {
            (*file).pMethods = std::ptr::null();
            return ffi::SQLITE_CANTOPEN;
        };
        let base = sqlite3_file { pMethods: &METHODS };
        file.cast::<File>().write(File { base, pages });
        if let Some(granted) = granted.as_mut() {
            *granted = flags;
        }
    }
    SQLITE_OK
}

extern "C" fn delete(_: *mut sqlite3_vfs, _: *const c_char, _: c_int) -> c_int {
    SQLITE_OK
}

/// SQLite looks for journals that a crash has left.
unsafe extern "C" fn exists(
    _: *mut sqlite3_vfs,
    _: *const c_char,
    _: c_int,
    answer: *mut c_int,
) -> c_int {
    // SAFETY: see the top of this file.
    unsafe { answer.write(0) };
    SQLITE_OK
}

unsafe extern "C" fn full_name(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    _: c_int,
    out: *mut c_char,
) -> c_int {
    // SAFETY: the name is the short one that `open` gives, and `out` has room for any path.
    unsafe { out.copy_from(name, CStr::from_ptr(name).count_bytes() + 1) };
    SQLITE_OK
}

static METHODS: sqlite3_io_methods = sqlite3_io_methods {
    iVersion: 3,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(succeed),
    xFileSize: Some(size),
    xLock: Some(succeed),
    xUnlock: Some(succeed),
    xCheckReservedLock: Some(is_reserved),
    xFileControl: Some(control),
    xSectorSize: None,
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: None,
    xShmLock: None,
    xShmBarrier: None,
    xShmUnmap: None,
    xFetch: Some(lend),
    xUnfetch: Some(take_back),
};

/// # Safety
///
/// `file` is an open [`File`], and nothing else uses its pages meanwhile.
unsafe fn pages<'a>(file: *mut sqlite3_file) -> &'a mut Pages {
    // SAFETY: the caller's promise.
    unsafe { &mut (*file.cast::<File>()).pages }
}

unsafe extern "C" fn close(file: *mut sqlite3_file) -> c_int {
    // SAFETY: SQLite closes a file once, and does not use it afterwards.
    unsafe { file.cast::<File>().drop_in_place() };
    SQLITE_OK
}

unsafe extern "C" fn read(
    file: *mut sqlite3_file,
    out: *mut c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    let (out, length) = (out.cast::<u8>(), length as usize);
    // SAFETY: see the top of this file.
    unsafe {
        let Some(bytes) = pages(file).get(offset as usize, length) else {
            out.write_bytes(0, length);
            return ffi::SQLITE_IOERR_SHORT_READ;
        };
        out.copy_from(bytes.as_ptr(), length);
    }
    SQLITE_OK
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    bytes: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: see the top of this file.
    let (pages, bytes): (_, &[u8]) = unsafe {
        let bytes = slice::from_raw_parts(bytes.cast(), length as usize);
        (pages(file), bytes)
    };
    // SQLite writes a database a whole page at a time.
    let Ok(page) = bytes.try_into() else {
        return ffi::SQLITE_IOERR_WRITE;
    };
    match pages.set(offset as usize / PAGE, page) {
        Ok(()) => SQLITE_OK,
        Err(Full) => ffi::SQLITE_FULL,
    }
}

unsafe extern "C" fn truncate(file: *mut sqlite3_file, length: i64) -> c_int {
    // SAFETY: see the top of this file.
    unsafe { pages(file) }.truncate(length as usize);
    SQLITE_OK
}

unsafe extern "C" fn size(file: *mut sqlite3_file, out: *mut i64) -> c_int {
    // SAFETY: see the top of this file.
    unsafe { out.write(pages(file).length() as i64) };
    SQLITE_OK
}

extern "C" fn succeed(_: *mut sqlite3_file, _: c_int) -> c_int {
    SQLITE_OK
}

unsafe extern "C" fn is_reserved(_: *mut sqlite3_file, answer: *mut c_int) -> c_int {
    // SAFETY: see the top of this file.
    unsafe { answer.write(0) };
    SQLITE_OK
}

extern "C" fn control(_: *mut sqlite3_file, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn characteristics(_: *mut sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_POWERSAFE_OVERWRITE
}

/// SQLite only reads such a page, and gives it back before it changes the page or cuts it off.
unsafe extern "C" fn lend(
    file: *mut sqlite3_file,
    offset: i64,
    length: c_int,
    out: *mut *mut c_void,
) -> c_int {
    // SAFETY: see the top of this file.
    unsafe {
        let page = pages(file).get(offset as usize, length as usize);
        out.write(page.map_or(null_mut(), |page| page.as_ptr().cast_mut().cast()));
    }
    SQLITE_OK
}

extern "C" fn take_back(_: *mut sqlite3_file, _: i64, _: *mut c_void) -> c_int {
    SQLITE_OK
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn a_copy_that_may_grow_no_more_undoes_the_write_and_lives_on() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let filled = "create table notes (body); insert into notes values ('first')";
        Connection::open(file.path())
            .unwrap()
            .execute_batch(filled)
            .unwrap();
        // SAFETY: nothing writes to the file any more.
        let image = Arc::new(unsafe { memmap2::Mmap::map(file.as_file()) }.unwrap());
        let mut copy = open(Pages::new(image.clone(), 1 << 20)).unwrap();
        let grow = |copy: &Connection, bytes: i32| {
            copy.execute("update notes set body = zeroblob(?1)", [bytes])
        };
        let read = |copy: &Connection, sql| copy.query_row(sql, [], |row| row.get::<_, String>(0));

        let refusal = grow(&copy, 2 << 20).unwrap_err().sqlite_error_code();
        assert_eq!(refusal, Some(rusqlite::ErrorCode::DiskFull));
        assert_eq!(pages_of(&mut copy).unwrap().length(), image.len());
        assert_eq!(read(&copy, "select body from notes").unwrap(), "first");
        grow(&copy, 1 << 19).unwrap();
        assert_eq!(read(&copy, "pragma integrity_check").unwrap(), "ok");
        let other = open(Pages::new(image, 0)).unwrap();
        assert_eq!(read(&other, "select body from notes").unwrap(), "first");
    }
}
