//! Map tiles, styles, meshes and queries, with no GPU.
