//! A stand-in for an Unreal Engine program.

pub mod corpus;
