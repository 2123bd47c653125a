//! Arithmetic by the rules of OpenCL C.

use crate::front::source::symbol::{self, Symbol};
use crate::interface::{Number, Scalar};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub(crate) ty: Scalar,
    pub(crate) number: Number,
    pub(crate) caveat: Caveat,
}

/// How a compiler may come to another result than ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caveat {
    None,
    /// It is a truth value, whose size each compiler chooses. Arithmetic makes it an `int`.
    Boolean,
    /// It is a rounded product, which a compiler may fuse with an addition without rounding it.
    RoundedProduct,
    /// The language leaves its value or type open, or compilers are known to disagree.
    Unspecified,
}

type Computed = Result<Value, &'static str>;

pub(super) const DIVIDES_BY_ZERO: &str = "this divides by zero";
const NEEDS_INTEGERS: &str = "this operator takes only integers";

impl Value {
    /// `value`, wrapped around into the integer type `ty`.
    pub(crate) fn integer(ty: Scalar, value: i128) -> Self {
        let unused = 128 - 8 * ty.size();
        let wrapped = if ty.is_signed_integer() {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        };
        Self {
            ty,
            number: Number::Integer(wrapped),
            caveat: Caveat::None,
        }
    }

    /// `value` in the first of `types` that holds it.
    pub(crate) fn fitting(types: &[Scalar], value: i128) -> Option<Self> {
        let mut values = types.iter().map(|ty| Self::integer(*ty, value));
        values.find(|wrapped| wrapped.as_integer() == Some(value))
    }

    /// Options can rule out infinities and NaNs, and `half` is not rounded here.
    pub(super) fn float(ty: Scalar, value: f64) -> Self {
        let rounded = match ty {
            Scalar::Double => value,
            _ => f64::from(value as f32),
        };
        let float = Self {
            ty,
            number: Number::Float(rounded),
            caveat: Caveat::None,
        };
        float.unspecified_if(!rounded.is_finite() || ty == Scalar::Half)
    }

    pub(crate) fn boolean(ty: Scalar, holds: bool) -> Self {
        Self {
            caveat: Caveat::Boolean,
            ..Self::integer(ty, holds.into())
        }
    }

    pub(crate) fn unspecified_if(mut self, is_unspecified: bool) -> Self {
        if is_unspecified {
            self.caveat = Caveat::Unspecified;
        }
        self
    }

    pub(crate) fn is_unspecified(self) -> bool {
        self.caveat == Caveat::Unspecified
    }

    /// Whether something that is computed from it is unspecified. Devices may flush subnormals.
    pub(crate) fn taints(self) -> bool {
        let is_subnormal = match (self.number, self.ty) {
            (Number::Float(value), Scalar::Double) => value.is_subnormal(),
            (Number::Float(value), _) => (value as f32).is_subnormal(),
            (Number::Integer(_), _) => false,
        };
        is_subnormal || self.is_unspecified()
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
        if ty == self.ty && self.caveat != Caveat::Boolean {
            return self;
        }
        let converted = match self.number {
            // Going through `f64` would round twice.
            Number::Integer(value) if ty == Scalar::Float => Self::float(ty, (value as f32).into()),
            Number::Integer(value) if ty.is_float() => Self::float(ty, value as f64),
            Number::Integer(value) => Self::integer(ty, value),
            Number::Float(value) if ty.is_float() => Self::float(ty, value),
            Number::Float(value) => {
                let integer = Self::integer(ty, value as i128);
                integer.unspecified_if(integer.as_integer() != Some(value as i128))
            }
        };
        converted.unspecified_if(self.taints() || converted.taints())
    }

    /// The result of `condition ? yes : no`.
    pub(super) fn choose(condition: Self, yes: Self, no: Self, int: Scalar) -> Self {
        let chosen = if condition.is_true() { yes } else { no };
        let is_unspecified = condition.taints() || yes.is_unspecified() || no.is_unspecified();
        let ty = yes.ty.common(no.ty).common(int);
        chosen.to(ty).unspecified_if(is_unspecified)
    }

    pub(super) fn unary(self, operator: Symbol, int: Scalar) -> Computed {
        let promoted = self.to(self.ty.common(int));
        let result = match (operator, promoted.number) {
            (symbol::NOT, _) => Self::integer(int, (!self.is_true()).into()),
            (symbol::PLUS, _) => return Ok(promoted),
            (symbol::MINUS, Number::Float(value)) => {
                let number = Number::Float(-value);
                return Ok(Self { number, ..promoted });
            }
            (symbol::MINUS, Number::Integer(value)) => Self::arithmetic(promoted.ty, -value),
            (_, Number::Integer(value)) => Self::integer(promoted.ty, !value),
            (_, Number::Float(_)) => return Err(NEEDS_INTEGERS),
        };
        Ok(result.unspecified_if(self.taints()))
    }

    pub(super) fn binary(self, operator: Symbol, other: Self, int: Scalar) -> Computed {
        let result = match operator {
            symbol::SHIFT_LEFT | symbol::SHIFT_RIGHT => self.shift(operator, other, int)?,
            _ => {
                let ty = self.ty.common(other.ty).common(int);
                let (left, right) = (self.to(ty), other.to(ty));
                let result = left.combine(operator, right, int)?;
                result.unspecified_if(left.taints() || right.taints())
            }
        };
        Ok(result.unspecified_if(self.taints() || other.taints() || result.taints()))
    }

    fn shift(self, operator: Symbol, count: Self, int: Scalar) -> Computed {
        let ty = self.ty.common(int);
        let operands = self.as_integer().zip(count.as_integer());
        let (value, count) = operands.ok_or(NEEDS_INTEGERS)?;
        // OpenCL C uses only the low bits of the count, but not every compiler's folding does.
        let low_bits = count & i128::from(8 * ty.size() - 1);
        let shifted = match operator {
            symbol::SHIFT_LEFT => value << low_bits,
            _ => value >> low_bits,
        };
        Ok(Self::integer(ty, shifted).unspecified_if(low_bits != count))
    }

    /// Applies an operator to two values of one type.
    fn combine(self, operator: Symbol, other: Self, int: Scalar) -> Computed {
        let order = match (self.number, other.number) {
            (Number::Integer(left), Number::Integer(right)) => {
                match Self::integer_arithmetic(self.ty, operator, left, right)? {
                    Some(value) => return Ok(value),
                    None => Some(left.cmp(&right)),
                }
            }
            (Number::Float(left), Number::Float(right)) => {
                let may_fuse = [self.caveat, other.caveat].contains(&Caveat::RoundedProduct);
                let sum = |value| Ok(Self::float(self.ty, value).unspecified_if(may_fuse));
                match operator {
                    symbol::PLUS => return sum(left + right),
                    symbol::MINUS => return sum(left - right),
                    symbol::STAR => return Ok(Self::product(self.ty, left, right)),
                    symbol::SLASH => return Ok(Self::float(self.ty, left / right)),
                    _ => left.partial_cmp(&right),
                }
            }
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

    fn product(ty: Scalar, left: f64, right: f64) -> Self {
        let mut product = Self::float(ty, left * right);
        if let (Number::Float(rounded), Caveat::None) = (product.number, product.caveat)
            && left.mul_add(right, -rounded) != 0.0
        {
            product.caveat = Caveat::RoundedProduct;
        }
        product
    }

    /// Nothing, if the operator compares.
    fn integer_arithmetic(
        ty: Scalar,
        operator: Symbol,
        left: i128,
        right: i128,
    ) -> Result<Option<Self>, &'static str> {
        let exact = match operator {
            symbol::SLASH | symbol::PERCENT if right == 0 => return Err(DIVIDES_BY_ZERO),
            symbol::PLUS => left + right,
            symbol::MINUS => left - right,
            symbol::STAR => left.wrapping_mul(right),
            symbol::SLASH => left / right,
            symbol::PERCENT => {
                let overflows = Self::arithmetic(ty, left / right).is_unspecified();
                return Ok(Some(
                    Self::integer(ty, left % right).unspecified_if(overflows),
                ));
            }
            symbol::AMPERSAND => left & right,
            symbol::BAR => left | right,
            symbol::CARET => left ^ right,
            _ => return Ok(None),
        };
        Ok(Some(Self::arithmetic(ty, exact)))
    }

    /// The result of arithmetic, in which a signed type must not overflow.
    fn arithmetic(ty: Scalar, exact: i128) -> Self {
        let wrapped = Self::integer(ty, exact);
        wrapped.unspecified_if(ty.is_signed_integer() && wrapped.as_integer() != Some(exact))
    }
}
