//! The values of number and character tokens.

use super::Value;
use crate::interface::Scalar::{self, Double, Float, Half, Int, Long, UInt, ULong};

/// `int` is the narrowest type that an integer may have.
pub(super) fn parse(text: &str, int: Scalar) -> Option<Value> {
    if let Some(quoted) = text.strip_suffix('\'') {
        let (prefix, body) = quoted.split_once('\'')?;
        let value = Value::integer(int, character(body, prefix.is_empty())?);
        return Some(value.unspecified_if(!prefix.is_empty() || !is_one_plain_character(body)));
    }
    let text = text.to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        return float(digits, radix == 16);
    }
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    let value = u64::from_str_radix(digits, radix).ok()?;
    let types: &[Scalar] = match (suffix, int) {
        ("", Int) if radix == 10 => &[Int, Long, ULong],
        ("", Int) => &[Int, UInt, Long, ULong],
        ("u", Int) => &[UInt, ULong],
        ("" | "l" | "ll", _) => &[Long, ULong],
        ("u" | "ul" | "lu" | "ull" | "llu", _) => &[ULong],
        _ => return None,
    };
    let value = Value::fitting(types, value.into())?;
    // Clang makes these `long long`, which has 128 bits in OpenCL C.
    let is_too_long = radix == 10 && value.ty == ULong && !suffix.contains('u');
    Some(value.unspecified_if(is_too_long || suffix.contains("ll")))
}

/// Whether a character constant has one ASCII character, or one of C's own escapes.
fn is_one_plain_character(body: &str) -> bool {
    let Some(rest) = body.strip_prefix('\\') else {
        return body.len() == 1;
    };
    let is_standard = rest.starts_with(|c| "abtnvfr\\'\"?x01234567".contains(c));
    is_standard && escape(rest).is_some_and(|(_, length)| length == rest.len())
}

fn float(text: &str, is_hexadecimal: bool) -> Option<Value> {
    let (ty, digits) = match text.as_bytes().last()? {
        b'f' => (Float, &text[..text.len() - 1]),
        b'h' => (Half, &text[..text.len() - 1]),
        _ => (Double, text),
    };
    let value = match ty {
        _ if is_hexadecimal => return hexadecimal_float(digits, ty),
        Double => digits.parse().ok()?,
        _ => digits.parse::<f32>().ok()?.into(),
    };
    Some(Value::float(ty, value))
}

fn hexadecimal_float(text: &str, ty: Scalar) -> Option<Value> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent =
        i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // In two steps, since the power alone may be out of range where the product is not.
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    // A `float`, or a subnormal, would be rounded a second time.
    let is_rounded = mantissa as f64 as u128 != mantissa;
    Some(Value::float(ty, value).unspecified_if(is_rounded && (ty != Double || !value.is_normal())))
}

fn character(mut body: &str, is_narrow: bool) -> Option<i128> {
    let mut codes = Vec::new();
    while let Some(first) = body.chars().next() {
        let (code, length) = match body.strip_prefix('\\') {
            Some(rest) => escape(rest).map(|(code, length)| (code, length + 1))?,
            None => (first.into(), first.len_utf8()),
        };
        codes.push(code);
        body = &body[length..];
    }
    match codes[..] {
        [] => None,
        [code] if is_narrow => Some((u8::try_from(code).ok()? as i8).into()),
        [code] => Some(code.into()),
        _ => Some(
            codes
                .iter()
                .fold(0i32, |all, code| all << 8 | (code & 0xff) as i32)
                .into(),
        ),
    }
}

/// The code and the length of what follows a backslash.
fn escape(text: &str) -> Option<(u32, usize)> {
    let number = |digits: &str, radix, most| {
        let allowed = digits.chars().take(most);
        let length = allowed.take_while(|c| c.is_digit(radix)).count();
        Some((u32::from_str_radix(&digits[..length], radix).ok()?, length))
    };
    match text.chars().next()? {
        'x' => number(&text[1..], 16, 8).map(|(code, length)| (code, length + 1)),
        '0'..='7' => number(text, 8, 3),
        letter => {
            let code = "abtnvfr"
                .find(letter)
                .map_or(letter.into(), |index| 7 + index as u32);
            Some((code, letter.len_utf8()))
        }
    }
}
