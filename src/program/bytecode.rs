//! The layout of JVM instructions: where each ends, and where it may jump.

use super::Parsed;
use super::classfile::Reader;

/// One instruction with its operands read. `wide` forms and the `_0` to `_3` forms become the plain opcode.
pub struct Raw {
    pub at: u32,
    pub opcode: u8,
    pub operand: i32,
    /// The increment of `iinc`, or the dimensions of `multianewarray`.
    pub second: i32,
    /// The jump target, or a switch's default.
    pub target: Option<u32>,
    pub cases: Vec<(i32, u32)>,
}

impl Raw {
    pub fn ends_block(&self) -> bool {
        self.target.is_some() || matches!(self.opcode, 0xA9 | 0xAC..=0xB1 | 0xBF)
    }

    pub fn targets(&self) -> impl Iterator<Item = u32> {
        self.target.into_iter().chain(self.cases.iter().map(|case| case.1))
    }
}

pub fn read(code: &[u8]) -> Parsed<Vec<Raw>> {
    let mut reader = Reader::new(code);
    let mut all = Vec::with_capacity(code.len() / 2);
    while !reader.is_done() {
        all.push(read_one(&mut reader)?);
    }
    Ok(all)
}

fn read_one(reader: &mut Reader) -> Parsed<Raw> {
    let at = reader.at as u32;
    let opcode = reader.u8()?;
    let mut raw = Raw { at, opcode, operand: 0, second: 0, target: None, cases: Vec::new() };
    let far = |reader: &mut Reader| reader.u32().map(|offset| at.wrapping_add(offset));
    match opcode {
        0x10 => raw.operand = (reader.u8()? as i8).into(),
        0x11 => raw.operand = (reader.u16()? as i16).into(),
        0x12 | 0x15..=0x19 | 0x36..=0x3A | 0xA9 | 0xBC => raw.operand = reader.u8()?.into(),
        0x13 | 0x14 | 0xB2..=0xB8 | 0xBB | 0xBD | 0xC0 | 0xC1 => raw.operand = reader.u16()?.into(),
        0x1A..=0x2D => (raw.opcode, raw.operand) = (0x15 + (opcode - 0x1A) / 4, i32::from(opcode - 0x1A) % 4),
        0x3B..=0x4E => (raw.opcode, raw.operand) = (0x36 + (opcode - 0x3B) / 4, i32::from(opcode - 0x3B) % 4),
        0x84 => (raw.operand, raw.second) = (reader.u8()?.into(), (reader.u8()? as i8).into()),
        0x99..=0xA8 | 0xC6 | 0xC7 => raw.target = Some(at.wrapping_add_signed((reader.u16()? as i16).into())),
        0xC8 | 0xC9 => (raw.opcode, raw.target) = (opcode - 0xC8 + 0xA7, Some(far(reader)?)),
        0xAA | 0xAB => {
            reader.take(reader.at.wrapping_neg() % 4)?;
            raw.target = Some(far(reader)?);
            if opcode == 0xAA {
                for key in reader.u32()? as i32..=reader.u32()? as i32 {
                    raw.cases.push((key, far(reader)?));
                }
            } else {
                for _ in 0..reader.u32()? {
                    raw.cases.push((reader.u32()? as i32, far(reader)?));
                }
            }
            if !raw.cases.is_sorted_by(|a, b| a.0 < b.0) || opcode == 0xAA && raw.cases.is_empty() {
                return Err("the keys of a switch are out of order".into());
            }
        }
        0xB9 | 0xBA => {
            raw.operand = reader.u16()?.into();
            reader.take(2)?;
        }
        0xC4 => {
            (raw.opcode, raw.operand) = (reader.u8()?, reader.u16()?.into());
            match raw.opcode {
                0x84 => raw.second = (reader.u16()? as i16).into(),
                0x15..=0x19 | 0x36..=0x3A | 0xA9 => {}
                other => return Err(format!("opcode {other:#x} has no wide form")),
            }
        }
        0xC5 => (raw.operand, raw.second) = (reader.u16()?.into(), reader.u8()?.into()),
        0xCA.. => return Err(format!("opcode {opcode:#x} does not exist")),
        _ => {}
    }
    Ok(raw)
}
