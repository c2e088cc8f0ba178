//! Makes serializing fail at NaN or an infinity, for which serde_json would write `null`.

use serde::ser::{self, Error, Serialize, Serializer};

pub const NOT_FINITE: &str = "a number is not finite";

/// A wrapper that refuses non-finite numbers. It wraps the value, and then the serializer and each
/// nested value, so that every number passes through it.
pub struct Finite<T>(pub T);

impl<T: Serialize + ?Sized> Serialize for Finite<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Finite(serializer))
    }
}

/// Defines methods that forward their arguments unchanged.
macro_rules! plain {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($name),*)
        }
    )*};
}

/// Defines methods that wrap their one nested value.
macro_rules! holding {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($name: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($name,)* &Finite(value))
        }
    )*};
}

/// Defines methods that begin a compound value, and wrap its serializer.
macro_rules! beginning {
    ($($method:ident($($name:ident: $type:ty),*) -> $list:ident;)*) => {$(
        type $list = Finite<S::$list>;

        fn $method(self, $($name: $type),*) -> Result<Self::$list, S::Error> {
            self.0.$method($($name),*).map(Finite)
        }
    )*};
}

type StaticName = &'static str;

impl<S: Serializer> Serializer for Finite<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        if value.is_finite() { self.0.serialize_f32(value) } else { Err(Error::custom(NOT_FINITE)) }
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        if value.is_finite() { self.0.serialize_f64(value) } else { Err(Error::custom(NOT_FINITE)) }
    }

    plain! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_i128(value: i128);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_u128(value: u128);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: StaticName);
        serialize_unit_variant(name: StaticName, index: u32, variant: StaticName);
    }

    holding! {
        serialize_some();
        serialize_newtype_struct(name: StaticName);
        serialize_newtype_variant(name: StaticName, index: u32, variant: StaticName);
    }

    beginning! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: StaticName, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: StaticName, index: u32, variant: StaticName, len: usize) -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct(name: StaticName, len: usize) -> SerializeStruct;
        serialize_struct_variant(name: StaticName, index: u32, variant: StaticName, len: usize) -> SerializeStructVariant;
    }
}

macro_rules! lists {
    ($($list:ident: $($method:ident($($name:ident: $type:ty)?)),*;)*) => {$(
        impl<S: ser::$list> ser::$list for Finite<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: $type,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($name,)? &Finite(value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

lists! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key: StaticName);
    SerializeStructVariant: serialize_field(key: StaticName);
}
