//! Seeded properties of values and built-ins. Their answers are checked by the recorded SQL cases.

mod builtins;
mod numeric;
mod samples;
mod storage;
mod text_form;
