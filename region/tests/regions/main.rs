//! Generated regions and filled maps, checked on the files that were written.

mod archives;
mod buildings;
mod filling;
mod land;
mod people;
mod reading;
mod seeds;
