//! `inet` and `cidr`.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use crate::registry::Registry;
use crate::{Cast, CastContext, Error, Result, Type, Value, bail, error, parse};

/// An address and the length of its network's prefix.
#[derive(Clone, Copy, Debug)]
pub struct Inet {
    /// The address, from the highest bit down, as bytes so that a [`Value`] stays small.
    bytes: [u8; 16],
    /// 32 or 128.
    width: u8,
    prefix: u8,
    is_cidr: bool,
}

/// The highest `length` bits.
fn mask(length: u8) -> u128 {
    !u128::MAX.checked_shr(length.into()).unwrap_or(0)
}

/// Reads up to four octets, and gives how many there were.
fn read_octets(text: &str) -> Option<(u128, u8)> {
    let mut bytes = [0; 16];
    let mut count = 0;
    for part in text.split('.') {
        *bytes[..4].get_mut(count)? = part.parse().ok().filter(|_| !part.starts_with('+'))?;
        count += 1;
    }
    Some((u128::from_be_bytes(bytes), count as u8))
}

impl Inet {
    pub(crate) fn parse(text: &str, ty: Type) -> Result<Inet> {
        let address = Inet::read(text, ty == Type::CIDR)
            .ok_or_else(|| Error::invalid_input(&ty.to_string(), text))?;
        if address.is_cidr && address.bits() != address.network() {
            return Err(error!(
                INVALID_TEXT_REPRESENTATION,
                "invalid cidr value: \"{text}\""
            )
            .with_detail("Value has bits set to right of mask."));
        }
        Ok(address)
    }

    fn read(text: &str, is_cidr: bool) -> Option<Inet> {
        let (address, prefix) = match text.split_once('/') {
            Some((address, prefix)) => (
                address,
                Some(
                    prefix
                        .parse::<u8>()
                        .ok()
                        .filter(|_| !prefix.starts_with('+'))?,
                ),
            ),
            None => (text, None),
        };
        let (bits, width, prefix) = if address.contains(':') {
            if text.contains("/0") && !text.ends_with("/0") {
                return None;
            }
            (
                address.parse::<Ipv6Addr>().ok()?.to_bits(),
                128,
                prefix.unwrap_or(128),
            )
        } else {
            let (bits, octets) = read_octets(
                address
                    .strip_suffix('.')
                    .filter(|_| !is_cidr)
                    .unwrap_or(address),
            )?;
            // A network without a prefix has that of its class, or of the octets that are written.
            let class = [8, 16, 24, 8]
                .get(bits.leading_ones() as usize)
                .copied()
                .unwrap_or(32);
            let is_multicast = octets == 1 && bits >> 120 == 224;
            let implied = if is_multicast {
                4
            } else {
                class.max(octets * 8)
            };
            let prefix = prefix.unwrap_or(if is_cidr { implied } else { 32 });
            (is_cidr || prefix / 8 <= octets).then_some((bits, 32, prefix))?
        };
        (prefix <= width).then_some(Inet {
            bytes: bits.to_be_bytes(),
            width,
            prefix,
            is_cidr,
        })
    }

    pub(crate) fn ty(self) -> Type {
        if self.is_cidr { Type::CIDR } else { Type::INET }
    }

    fn bits(self) -> u128 {
        u128::from_be_bytes(self.bytes)
    }

    fn network(self) -> u128 {
        self.bits() & mask(self.prefix)
    }

    pub(crate) fn sort_key(self) -> impl Ord {
        (self.width, self.network(), self.prefix, self.bits())
    }

    /// An `inet` of the same family.
    fn with(self, bits: u128, prefix: u8) -> Inet {
        Inet {
            bytes: (bits & mask(self.width)).to_be_bytes(),
            width: self.width,
            prefix,
            is_cidr: false,
        }
    }

    fn to_cidr(self) -> Inet {
        Inet {
            is_cidr: true,
            ..self.with(self.network(), self.prefix)
        }
    }

    fn host(self) -> String {
        match self.width {
            32 => Ipv4Addr::from_bits((self.bits() >> 96) as u32).to_string(),
            // An address whose first 96 bits are 0 is taken for an IPv4 one.
            _ if (1 << 16..1 << 32).contains(&self.bits()) => {
                format!("::{}", Ipv4Addr::from_bits(self.bits() as u32))
            }
            _ => Ipv6Addr::from_bits(self.bits()).to_string(),
        }
    }

    /// Its text in an index key, which must stay as it was first stored.
    pub(crate) fn key_text(self) -> String {
        match self.width {
            32 => self.with_prefix_text(),
            _ => format!("{}/{}", Ipv6Addr::from_bits(self.bits()), self.prefix),
        }
    }

    fn with_prefix_text(self) -> String {
        format!("{}/{}", self.host(), self.prefix)
    }

    fn contains(self, other: Inet) -> bool {
        self.width == other.width
            && self.prefix <= other.prefix
            && self.network() == other.bits() & mask(self.prefix)
    }

    /// The address as a number.
    fn ordinal(self) -> u128 {
        self.bits() >> (128 - self.width)
    }

    fn moved(self, by: i128) -> Result<Value> {
        let unused = 128 - u32::from(self.width);
        match self
            .ordinal()
            .checked_add_signed(by)
            .filter(|moved| moved.leading_zeros() >= unused)
        {
            Some(moved) => Ok(self.with(moved << unused, self.prefix).into()),
            None => bail!(NUMERIC_VALUE_OUT_OF_RANGE, "result is out of range"),
        }
    }

    /// Only the groups that the prefix reaches, and at least two.
    fn abbreviated_v6(self) -> String {
        let groups = Ipv6Addr::from_bits(self.bits()).segments();
        let groups = &groups[..usize::from(self.prefix.div_ceil(16).max(2))];
        let (mut longest, mut run) = (0..0, 0..0);
        for (at, group) in groups.iter().chain(&[1]).enumerate() {
            if *group == 0 {
                run = if run.is_empty() {
                    at..at + 1
                } else {
                    run.start..run.end + 1
                };
            } else if run.len() > longest.len() {
                longest = std::mem::take(&mut run);
            }
        }
        let hex = |groups: &[u16]| {
            groups
                .iter()
                .map(|group| format!("{group:x}"))
                .collect::<Vec<_>>()
                .join(":")
        };
        let is_v4 = longest == (0..6) || (longest == (0..5) && groups.get(5) == Some(&0xFFFF));
        match longest.len() {
            _ if is_v4 && groups.len() == 8 && self.prefix > 120 => self.to_string(),
            0 => format!("{}/{}", hex(groups), self.prefix),
            _ => format!(
                "{}::{}/{}",
                hex(&groups[..longest.start]),
                hex(&groups[longest.end..]),
                self.prefix
            ),
        }
    }

    fn abbreviated(self) -> String {
        if !self.is_cidr {
            return self.to_string();
        }
        if self.width == 128 {
            return self.abbreviated_v6();
        }
        let octets: Vec<_> = self.bytes[..usize::from(self.prefix.div_ceil(8).max(1))]
            .iter()
            .map(u8::to_string)
            .collect();
        format!("{}/{}", octets.join("."), self.prefix)
    }
}

impl fmt::Display for Inet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.is_cidr || self.prefix < self.width {
            self.with_prefix_text()
        } else {
            self.host()
        })
    }
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    match (from, to) {
        (Type::CIDR, Type::INET) => Cast::with(CastContext::Implicit, |value, _, _, _| {
            Ok(Inet {
                is_cidr: false,
                ..value.inet()?
            }
            .into())
        }),
        (Type::INET, Type::CIDR) => Cast::with(CastContext::Assignment, |value, _, _, _| {
            Ok(value.inet()?.to_cidr().into())
        }),
        (Type::INET | Type::CIDR, Type::TEXT | Type::VARCHAR | Type::BPCHAR)
        | (Type::INET, Type::CITEXT) => Cast::with(CastContext::Assignment, |value, to, _, env| {
            parse(&value.inet()?.with_prefix_text(), to, env)
        }),
        _ => None,
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(">>=(inet, inet) -> bool", |_, a| test(a, Inet::contains));
    r.scalar("<<=(inet, inet) -> bool", |_, a| {
        test(a, |a, b| b.contains(a))
    });
    r.scalar(">>(inet, inet) -> bool", |_, a| {
        test(a, |a, b| a.contains(b) && a.prefix < b.prefix)
    });
    r.scalar("<<(inet, inet) -> bool", |_, a| {
        test(a, |a, b| b.contains(a) && b.prefix < a.prefix)
    });
    r.scalar("&&(inet, inet) -> bool", |_, a| {
        test(a, |a, b| a.contains(b) || b.contains(a))
    });
    r.scalar("inet_same_family(inet, inet) -> bool", |_, a| {
        test(a, |a, b| a.width == b.width)
    });
    r.scalar("+(inet, int8) -> inet", |_, a| {
        a[0].inet()?.moved(a[1].int()?.into())
    });
    r.scalar("+(int8, inet) -> inet", |_, a| {
        a[1].inet()?.moved(a[0].int()?.into())
    });
    r.scalar("-(inet, int8) -> inet", |_, a| {
        a[0].inet()?.moved(a[1].int()?.wrapping_neg().into())
    });
    r.scalar("-(inet, inet) -> int8", |_, a| {
        let (a, b) = same_family(a, "subtract")?;
        let distance = i64::try_from(a.ordinal().wrapping_sub(b.ordinal()) as i128);
        distance
            .map(Value::Int)
            .map_err(|_| error!(NUMERIC_VALUE_OUT_OF_RANGE, "result is out of range"))
    });
    r.scalar("&(inet, inet) -> inet", |_, a| {
        same_family(a, "AND")
            .map(|(a, b)| a.with(a.bits() & b.bits(), a.prefix.max(b.prefix)).into())
    });
    r.scalar("|(inet, inet) -> inet", |_, a| {
        same_family(a, "OR")
            .map(|(a, b)| a.with(a.bits() | b.bits(), a.prefix.max(b.prefix)).into())
    });
    r.scalar("inet_merge(inet, inet) -> cidr", |_, a| {
        let (a, b) = same_family(a, "merge")?;
        let shared = (a.bits() ^ b.bits()).leading_zeros() as u8;
        Ok(a.with(a.bits(), shared.min(a.prefix).min(b.prefix))
            .to_cidr()
            .into())
    });
    r.scalar("~(inet) -> inet", |_, a| {
        of(a, |a| a.with(!a.bits(), a.prefix))
    });
    r.scalar("host(inet) -> text", |_, a| of(a, Inet::host));
    r.scalar("abbrev(inet) -> text; abbrev(cidr) -> text", |_, a| {
        of(a, Inet::abbreviated)
    });
    r.scalar("family(inet) -> int4", |_, a| {
        of(a, |a| if a.width == 32 { 4 } else { 6 })
    });
    r.scalar("masklen(inet) -> int4", |_, a| {
        of(a, |a| i64::from(a.prefix))
    });
    r.scalar("network(inet) -> cidr", |_, a| of(a, Inet::to_cidr));
    r.scalar("broadcast(inet) -> inet", |_, a| {
        of(a, |a| a.with(a.bits() | !mask(a.prefix), a.prefix))
    });
    r.scalar("netmask(inet) -> inet", |_, a| {
        of(a, |a| a.with(mask(a.prefix), a.width))
    });
    r.scalar("hostmask(inet) -> inet", |_, a| {
        of(a, |a| a.with(!mask(a.prefix), a.width))
    });
    r.scalar(
        "set_masklen(inet, int4) -> inet; set_masklen(cidr, int4) -> cidr",
        |_, a| {
            let address = a[0].inet()?;
            let changed = match a[1].int()? {
                -1 => address.with(address.bits(), address.width),
                length if (0..=address.width.into()).contains(&length) => {
                    address.with(address.bits(), length as u8)
                }
                length => bail!(INVALID_PARAMETER_VALUE, "invalid mask length: {length}"),
            };
            Ok(if address.is_cidr {
                changed.to_cidr()
            } else {
                changed
            }
            .into())
        },
    );
}

fn of<T: Into<Value>>(a: &[Value], function: fn(Inet) -> T) -> Result<Value> {
    Ok(function(a[0].inet()?).into())
}

fn test(a: &[Value], test: fn(Inet, Inet) -> bool) -> Result<Value> {
    Ok(test(a[0].inet()?, a[1].inet()?).into())
}

fn same_family(a: &[Value], verb: &str) -> Result<(Inet, Inet)> {
    let (a, b) = (a[0].inet()?, a[1].inet()?);
    if a.width != b.width {
        bail!(
            INVALID_PARAMETER_VALUE,
            "cannot {verb} inet values of different sizes"
        );
    }
    Ok((a, b))
}
