//! Rust values as the replacement text of a macro.

use std::{borrow::Cow, fmt, num::NonZero, rc::Rc, sync::Arc};

/// A value for a macro, at build time or at run time.
///
/// | Rust | OpenCL C |
/// |---|---|
/// | `i8`, `u8`, … `u64`, `f32`, `f64` | A constant of the same type, such as `5U` or `2.0f` |
/// | `usize`, `isize` | A count: an `int` where it fits, and else a `ulong` or `long` |
/// | `bool` | `1` or `0` |
/// | Text | As written, which is the way to give a type's name or a token to paste |
/// | `None` | `1`, as with a bare `-DNAME` |
///
/// Every integer also works in `#if`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of a macro",
    note = "give a number, a `bool` or text; `to_string()` passes a value as it prints"
)]
pub trait MacroValue {
    /// The macro's replacement text.
    fn into_text(self) -> String;

    /// The value as generated code writes it, unless it is text.
    #[doc(hidden)]
    fn to_rust(&self) -> Option<RustValue> {
        None
    }
}

/// A type, and an expression of it. Other crates cannot name this.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RustValue {
    pub(crate) ty: String,
    pub(crate) expression: String,
}

impl RustValue {
    fn of<T: fmt::Debug>(value: T) -> Option<Self> {
        let ty = std::any::type_name::<T>().to_owned();
        let expression = match &*format!("{value:?}") {
            "inf" => format!("{ty}::INFINITY"),
            "-inf" => format!("{ty}::NEG_INFINITY"),
            "NaN" => format!("{ty}::NAN"),
            literal => literal.to_owned(),
        };
        Some(Self { ty, expression })
    }
}

macro_rules! macro_values {
    ($rust:expr; $($($ty:ty),* => |$value:ident| $text:expr;)*) => {$($(
        impl MacroValue for $ty {
            fn into_text(self) -> String {
                let $value = self;
                $text
            }

            fn to_rust(&self) -> Option<RustValue> {
                $rust(self)
            }
        }
    )*)*};
}

macro_values! {
|_| None;
&str, String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>, char, fmt::Arguments<'_> => |text| text.to_string();
Option<&str> => |text| text.unwrap_or("1").to_owned();
}

macro_values! {
    |number: &Self| RustValue::of(number.get());
    NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize> => |number| number.get().into_text();
}

macro_values! {
    |value: &Self| RustValue::of(*value);
    bool => |holds| u8::from(holds).to_string();
    // C has no literals of these types. With its sign, the cast is also an expression for `#if`,
    // which reads the type's name as 0.
    i8 => |number| format!("((char){number:+})");
    u8 => |number| format!("((uchar){number:+})");
    i16 => |number| format!("((short){number:+})");
    u16 => |number| format!("((ushort){number:+})");
    i32 => |number| signed(number.into(), i32::MIN.into(), "");
    u32 => |number| format!("{number}U");
    i64 => |number| signed(number, i64::MIN, "L");
    u64 => |number| format!("{number}UL");
    isize => |count| i32::try_from(count).map_or_else(|_| (count as i64).into_text(), i32::into_text);
    usize => |count| i32::try_from(count).map_or_else(|_| (count as u64).into_text(), i32::into_text);
    f32 => |number| not_finite(number.into()).map_or_else(|| format!("{number:?}f"), str::to_owned);
    // The factor makes it a `double` without that word, which a device may lack.
    f64 => |number| not_finite(number).map_or_else(|| format!("{number:?}"), |name| format!("(1.0*{name})"));
}

impl<T: MacroValue + Clone> MacroValue for &T {
    fn into_text(self) -> String {
        self.clone().into_text()
    }

    fn to_rust(&self) -> Option<RustValue> {
        T::to_rust(self)
    }
}

/// The digits of a type's least value are too many for that type.
fn signed(number: i64, least: i64, suffix: &str) -> String {
    if number == least {
        format!("({}{suffix}-1)", least + 1)
    } else {
        format!("{number}{suffix}")
    }
}

fn not_finite(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("INFINITY"),
        f64::NEG_INFINITY => Some("-INFINITY"),
        _ => number.is_nan().then_some("NAN"),
    }
}

/// Whether a macro's text is a number with the suffix or cast that [`MacroValue`] gives it.
pub(crate) fn is_typed_number(text: &str) -> bool {
    let casts = ["((char)", "((uchar)", "((short)", "((ushort)"];
    let digits = text.trim_end_matches(['U', 'L', 'f']);
    let is_number = digits.ends_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok();
    (is_number && digits != text) || casts.iter().any(|cast| text.starts_with(cast))
}

/// The remedy for a `##` that meets such a number.
pub(crate) fn paste_hint(name: &str) -> String {
    format!(
        "a number for `{name}` is written with its type; to paste bare digits, give an `i32`, a `usize` or text"
    )
}
