//! Seeded properties of values and built-ins. Their answers are checked by the recorded SQL cases.

mod builtins;
mod dates;
mod numeric;
mod regex;
mod samples;
mod storage;
mod text_form;
mod text_order;
mod vector_codes;
