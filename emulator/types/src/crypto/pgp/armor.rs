//! OpenPGP's ASCII armor: Base64 with a frame and a checksum.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub fn wrap(data: &[u8]) -> String {
    let lines: String = data
        .chunks(57)
        .map(|line| STANDARD.encode(line) + "\n")
        .collect();
    let checksum = checksum(data);
    format!("-----BEGIN PGP MESSAGE-----\n\n{lines}={checksum}\n-----END PGP MESSAGE-----\n")
}

pub fn unwrap(text: &str) -> Option<Vec<u8>> {
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| line.starts_with("-----BEGIN"))?;
    lines.find(|line| line.is_empty())?;
    let mut encoded = String::new();
    for line in lines {
        if let Some(expected) = line.strip_prefix('=').filter(|rest| rest.len() == 4) {
            return STANDARD
                .decode(encoded)
                .ok()
                .filter(|data| checksum(data) == expected);
        }
        encoded.push_str(line);
    }
    None
}

/// CRC-24, in Base64.
fn checksum(data: &[u8]) -> String {
    let step = |crc: u32, _| {
        if crc & 0x80_0000 == 0 {
            crc << 1
        } else {
            crc << 1 ^ 0x186_4cfb
        }
    };
    let crc = data.iter().fold(0xb7_04ce, |crc, byte| {
        (0..8).fold(crc ^ u32::from(*byte) << 16, step)
    });
    STANDARD.encode(&crc.to_be_bytes()[1..])
}
