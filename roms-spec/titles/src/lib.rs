//! What is known of each game, as one data file per title, and how to recognise it in somebody's media.

mod identify;
mod title;

pub use identify::{Identity, Shortfall, identify};
pub use title::{
    Edition, Field, FileFacts, Module, Part, Section, Signature, Stored, Structure, Symbol, Title, titles,
};
