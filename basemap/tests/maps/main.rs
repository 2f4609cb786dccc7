//! The basemap from outside, on archives that the tests write and on published ones.

mod archives;
mod colliders;
mod drawing;
mod grids;
mod labels;
mod looking;
mod making;
mod planet;
mod published;
mod styles;
mod vector_tiles;
