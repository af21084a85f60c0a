//! The online learners, and their teacher.

mod learners;
mod teacher;
