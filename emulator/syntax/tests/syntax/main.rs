//! What SQL means is tested by the recorded cases. These cover the tree's shape, errors and limits.

mod errors;
mod mutation;
mod precedence;
mod scripts;
mod terms;
