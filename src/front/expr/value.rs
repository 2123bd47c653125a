//! Arithmetic by the rules of OpenCL C.

use crate::front::source::symbol::{self, Symbol};
use crate::interface::{Number, Scalar};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub(crate) ty: Scalar,
    pub(crate) number: Number,
}

type Outcome = Result<Value, &'static str>;
const NEEDS_INTEGERS: &str = "this operator takes only integers";

/// The type that two operands are converted to. The scalars are declared in order of rank.
pub(super) fn common(left: Scalar, right: Scalar) -> Scalar {
    if left as u8 > right as u8 {
        left
    } else {
        right
    }
}

impl Value {
    /// `value`, wrapped around into the integer type `ty`.
    pub(crate) fn integer(ty: Scalar, value: i128) -> Self {
        let unused = 128 - 8 * ty.size();
        let wrapped = match ty {
            Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long => value << unused >> unused,
            _ => ((value as u128) << unused >> unused) as i128,
        };
        let number = Number::Integer(wrapped);
        Self { ty, number }
    }

    /// `value` in the first of `types` that holds it.
    pub(crate) fn fitting(types: &[Scalar], value: i128) -> Option<Self> {
        let mut values = types.iter().map(|ty| Self::integer(*ty, value));
        values.find(|wrapped| wrapped.as_integer() == Some(value))
    }

    pub(super) fn float(ty: Scalar, value: f64) -> Self {
        let number = Number::Float(match ty {
            Scalar::Double => value,
            _ => f64::from(value as f32),
        });
        Self { ty, number }
    }

    pub(crate) fn as_integer(self) -> Option<i128> {
        match self.number {
            Number::Integer(value) => Some(value),
            Number::Float(_) => None,
        }
    }

    pub(crate) fn is_true(self) -> bool {
        match self.number {
            Number::Integer(value) => value != 0,
            Number::Float(value) => value != 0.0,
        }
    }

    pub(crate) fn to(self, ty: Scalar) -> Self {
        let is_float = matches!(ty, Scalar::Half | Scalar::Float | Scalar::Double);
        match self.number {
            Number::Integer(value) if is_float => Self::float(ty, value as f64),
            Number::Integer(value) => Self::integer(ty, value),
            Number::Float(value) if is_float => Self::float(ty, value),
            Number::Float(value) => Self::integer(ty, value as i128),
        }
    }

    pub(super) fn unary(self, operator: Symbol, int: Scalar) -> Outcome {
        let ty = common(self.ty, int);
        match (operator, self.number) {
            (symbol::NOT, _) => Ok(Self::integer(int, (!self.is_true()).into())),
            (symbol::PLUS, _) => Ok(self.to(ty)),
            (symbol::MINUS, Number::Integer(value)) => Ok(Self::integer(ty, -value)),
            (symbol::MINUS, Number::Float(value)) => Ok(Self::float(ty, -value)),
            (_, Number::Integer(value)) => Ok(Self::integer(ty, !value)),
            (_, Number::Float(_)) => Err(NEEDS_INTEGERS),
        }
    }

    pub(super) fn binary(self, operator: Symbol, other: Self, int: Scalar) -> Outcome {
        if matches!(operator, symbol::SHIFT_LEFT | symbol::SHIFT_RIGHT) {
            let ty = common(self.ty, int);
            let (value, count) = self
                .as_integer()
                .zip(other.as_integer())
                .ok_or(NEEDS_INTEGERS)?;
            // OpenCL C uses only the low bits of the count.
            let count = count & i128::from(8 * ty.size() - 1);
            let is_left = operator == symbol::SHIFT_LEFT;
            return Ok(Self::integer(
                ty,
                if is_left {
                    value << count
                } else {
                    value >> count
                },
            ));
        }
        let ty = common(common(self.ty, other.ty), int);
        let order = match (self.to(ty).number, other.to(ty).number) {
            (Number::Integer(left), Number::Integer(right)) => {
                match integer_arithmetic(operator, left, right)? {
                    Some(value) => return Ok(Self::integer(ty, value)),
                    None => Some(left.cmp(&right)),
                }
            }
            (Number::Float(left), Number::Float(right)) => match operator {
                symbol::PLUS => return Ok(Self::float(ty, left + right)),
                symbol::MINUS => return Ok(Self::float(ty, left - right)),
                symbol::STAR => return Ok(Self::float(ty, left * right)),
                symbol::SLASH => return Ok(Self::float(ty, left / right)),
                _ => left.partial_cmp(&right),
            },
            _ => return Err(NEEDS_INTEGERS),
        };
        let holds = match operator {
            symbol::EQUAL => order == Some(Ordering::Equal),
            symbol::UNEQUAL => order != Some(Ordering::Equal),
            symbol::LESS => order == Some(Ordering::Less),
            symbol::GREATER => order == Some(Ordering::Greater),
            symbol::AT_MOST => order.is_some_and(Ordering::is_le),
            symbol::AT_LEAST => order.is_some_and(Ordering::is_ge),
            _ => return Err(NEEDS_INTEGERS),
        };
        Ok(Self::integer(int, holds.into()))
    }
}

/// Nothing, if the operator compares.
fn integer_arithmetic(
    operator: Symbol,
    left: i128,
    right: i128,
) -> Result<Option<i128>, &'static str> {
    Ok(Some(match operator {
        symbol::SLASH | symbol::PERCENT if right == 0 => return Err("this divides by zero"),
        symbol::PLUS => left + right,
        symbol::MINUS => left - right,
        symbol::STAR => left.wrapping_mul(right),
        symbol::SLASH => left / right,
        symbol::PERCENT => left % right,
        symbol::AMPERSAND => left & right,
        symbol::BAR => left | right,
        symbol::CARET => left ^ right,
        _ => return Ok(None),
    }))
}
