//! Any record as a tree of named fields. It is read through serde, as the hash is, so a field
//! cannot be in the hash and missing here.

use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Impossible};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Tree {
    Nothing,
    Flag(bool),
    Number(i128),
    Text(String),
    List(Vec<Tree>),
    /// A value under the name of its unit, or a key under the name of its kind.
    Unit(&'static str, Box<Tree>),
    Record(Vec<(&'static str, Tree)>),
    Variant(&'static str, Vec<Tree>),
}

impl Tree {
    pub(crate) fn of(value: &(impl Serialize + ?Sized)) -> Self {
        value.serialize(TreeSerializer).expect("state holds no floats and no maps")
    }
}

struct TreeSerializer;

/// The parts of a list or a record so far.
#[derive(Default)]
struct Branch {
    variant: Option<&'static str>,
    items: Vec<Tree>,
    fields: Vec<(&'static str, Tree)>,
}

impl Branch {
    fn of(variant: &'static str) -> Self {
        Self { variant: Some(variant), ..Self::default() }
    }

    fn grown(self) -> Tree {
        match (self.variant, self.fields.is_empty()) {
            (None, true) => Tree::List(self.items),
            (None, false) => Tree::Record(self.fields),
            (Some(name), true) => Tree::Variant(name, self.items),
            (Some(name), false) => Tree::Variant(name, vec![Tree::Record(self.fields)]),
        }
    }
}

/// Methods of a serializer, each as its arguments and its result.
macro_rules! methods {
    ($($name:ident$(<$value:ident>)?($($argument:tt: $kind:ty),*) -> $gives:ty = $result:expr;)*) => {$(
        fn $name$(<$value: Serialize + ?Sized>)?(self, $($argument: $kind),*) -> Result<$gives, Error> {
            $result
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for TreeSerializer {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Branch;
    type SerializeTuple = Branch;
    type SerializeTupleStruct = Branch;
    type SerializeTupleVariant = Branch;
    type SerializeStruct = Branch;
    type SerializeStructVariant = Branch;
    type SerializeMap = Impossible<Tree, Error>;

    methods! {
        serialize_bool(value: bool) -> Tree = Ok(Tree::Flag(value));
        serialize_i8(value: i8) -> Tree = Ok(Tree::Number(value.into()));
        serialize_i16(value: i16) -> Tree = Ok(Tree::Number(value.into()));
        serialize_i32(value: i32) -> Tree = Ok(Tree::Number(value.into()));
        serialize_i64(value: i64) -> Tree = Ok(Tree::Number(value.into()));
        serialize_u8(value: u8) -> Tree = Ok(Tree::Number(value.into()));
        serialize_u16(value: u16) -> Tree = Ok(Tree::Number(value.into()));
        serialize_u32(value: u32) -> Tree = Ok(Tree::Number(value.into()));
        serialize_u64(value: u64) -> Tree = Ok(Tree::Number(value.into()));
        serialize_f32(_: f32) -> Tree = Err(Error::custom("a float"));
        serialize_f64(_: f64) -> Tree = Err(Error::custom("a float"));
        serialize_char(value: char) -> Tree = Ok(Tree::Text(value.into()));
        serialize_str(value: &str) -> Tree = Ok(Tree::Text(value.into()));
        serialize_bytes(value: &[u8]) -> Tree = Ok(Tree::of(value));
        serialize_none() -> Tree = Ok(Tree::Nothing);
        serialize_some<T>(value: &T) -> Tree = Ok(Tree::of(value));
        serialize_unit() -> Tree = Ok(Tree::Nothing);
        serialize_unit_struct(_: Name) -> Tree = Ok(Tree::Nothing);
        serialize_unit_variant(_: Name, _: u32, variant: Name) -> Tree = Ok(Branch::of(variant).grown());
        serialize_newtype_struct<T>(unit: Name, value: &T) -> Tree = Ok(Tree::Unit(unit, Box::new(Tree::of(value))));
        serialize_newtype_variant<T>(_: Name, _: u32, variant: Name, value: &T) -> Tree = Ok(Tree::Variant(variant, vec![Tree::of(value)]));
        serialize_seq(_: Option<usize>) -> Branch = Ok(Branch::default());
        serialize_tuple(_: usize) -> Branch = Ok(Branch::default());
        serialize_tuple_struct(_: Name, _: usize) -> Branch = Ok(Branch::default());
        serialize_tuple_variant(_: Name, _: u32, variant: Name, _: usize) -> Branch = Ok(Branch::of(variant));
        serialize_struct(_: Name, _: usize) -> Branch = Ok(Branch::default());
        serialize_struct_variant(_: Name, _: u32, variant: Name, _: usize) -> Branch = Ok(Branch::of(variant));
        serialize_map(_: Option<usize>) -> Self::SerializeMap = Err(Error::custom("a map"));
    }
}

macro_rules! branches {
    ($($kind:ident::$add:ident($($name:ident)?) to $parts:ident;)*) => {$(
        impl ser::$kind for Branch {
            type Ok = Tree;
            type Error = Error;

            fn $add<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result<(), Error> {
                let part = ($($name,)? Tree::of(value));
                self.$parts.push(part);
                Ok(())
            }

            fn end(self) -> Result<Tree, Error> {
                Ok(self.grown())
            }
        }
    )*};
}

branches! {
    SerializeSeq::serialize_element() to items;
    SerializeTuple::serialize_element() to items;
    SerializeTupleStruct::serialize_field() to items;
    SerializeTupleVariant::serialize_field() to items;
    SerializeStruct::serialize_field(name) to fields;
    SerializeStructVariant::serialize_field(name) to fields;
}
