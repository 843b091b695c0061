//! Finding test files.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The test files at a path: itself if it is a file, else the `.sql` and `.pg` files below it, in
/// the order of their paths' bytes.
pub fn find(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, mut folders) = (Vec::new(), vec![path.to_owned()]);
    let mut visited = std::collections::HashSet::new();
    while let Some(folder) = folders.pop() {
        // A symbolic link may lead back up.
        if !visited.insert(folder.canonicalize()?) {
            continue;
        }
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "sql" || it == "pg") {
                files.push(path);
            }
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}
