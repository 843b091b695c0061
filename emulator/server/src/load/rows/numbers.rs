//! Numbers with grouped digits or a decimal comma.

/// Marks that only ever group digits.
const GROUPERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The text as a plain number, if it is one when `point` is its decimal mark.
pub(super) fn read_with(text: &str, point: char) -> Option<String> {
    let other = if point == '.' { ',' } else { '.' };
    let unsigned = text.strip_prefix(['-', '−', '+']);
    let sign = if unsigned.is_some() && !text.starts_with('+') {
        "-"
    } else {
        ""
    };
    let unsigned = unsigned.unwrap_or(text);
    let (unsigned, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = unsigned
        .split_once(point)
        .map_or((unsigned, None), |(whole, rest)| (whole, Some(rest)));
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());

    let groups: Vec<&str> = whole
        .split(|mark| mark == other || GROUPERS.contains(&mark))
        .collect();
    let well_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            // Thousands, or lakhs and crores.
            let even = [2, 3]
                .iter()
                .any(|&size| first.len() <= size && middle.iter().all(|group| group.len() == size));
            even && last.len() == 3 && !first.starts_with('0')
        }
        _ => true,
    };
    let fraction_is_digits = fraction.is_none_or(digits);
    (well_grouped && groups.iter().all(|group| digits(group)) && fraction_is_digits).then(|| {
        let fraction = fraction
            .map(|fraction| format!(".{fraction}"))
            .unwrap_or_default();
        format!("{sign}{}{fraction}{exponent}", groups.concat())
    })
}

/// The decimal mark that these texts prove, if some read only one way and none only the other.
pub(super) fn proven_point<'a>(texts: impl Iterator<Item = &'a str>) -> Option<char> {
    let mut proofs = texts.filter_map(|text| match (read_with(text, '.'), read_with(text, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    });
    proofs
        .next()
        .filter(|&first| proofs.all(|point| point == first))
}

/// The text as Postgres reads it. `point` is the decimal mark, where it is known.
pub(super) fn plain(text: &str, point: Option<char>) -> Result<String, String> {
    match (read_with(text, '.'), read_with(text, ','), point) {
        (Some(number), None, _) | (None, Some(number), _) => Ok(number),
        (Some(number), _, Some('.')) | (_, Some(number), Some(_)) => Ok(number),
        (Some(one), Some(other), _) if one == other => Ok(one),
        (Some(one), Some(other), _) => Err(format!(
            "\"{text}\" could mean {one} or {other}. Write it without separators, or with a decimal point in a comma-separated file."
        )),
        (None, None, _) => Ok(text.to_owned()),
    }
}

/// As [`plain`], for `money`, which Postgres reads by dropping every comma.
pub(super) fn amount(text: &str, point: Option<char>) -> Result<String, String> {
    let bare = text.replace('$', "");
    let signed = match bare.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        Some(owed) => format!("-{}", owed.trim()),
        None => bare.trim().to_owned(),
    };
    // An amount has two decimals, so the comma of `1,234` groups digits.
    let number = plain(&signed, point.or(signed.contains(',').then_some('.')))?;
    if number.contains(',') {
        return Err(format!(
            "\"{text}\" is not an amount. Write it without separators, such as 1250.50."
        ));
    }
    Ok(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_grouping_reads_back_as_the_same_number() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let digits = random.u32(1..13);
            let (whole, cents) = (
                random.u64(..10u64.pow(digits)).to_string(),
                random.u8(..100),
            );
            let (grouper, point) =
                [(',', '.'), ('.', ','), ('\u{a0}', ','), ('\'', '.')][random.usize(..4)];
            let size = random.usize(2..=3);
            let mut written = whole.clone();
            for from_end in (3..whole.len()).step_by(size) {
                written.insert(whole.len() - from_end, grouper);
            }
            let written = format!("-{written}{point}{cents:02}");
            assert_eq!(
                plain(&written, None),
                Ok(format!("-{whole}.{cents:02}")),
                "{written}"
            );
        }
    }

    #[test]
    fn three_digits_after_one_mark_need_proof() {
        assert!(plain("1,234", None).is_err());
        assert_eq!(
            plain("1,234", proven_point(["2.5"].into_iter())),
            Ok("1234".into())
        );
        assert_eq!(
            plain("1,234", proven_point(["2,5"].into_iter())),
            Ok("1.234".into())
        );
        assert_eq!(proven_point(["2,5", "2.5"].into_iter()), None);
        assert_eq!(plain("0,125", None), Ok("0.125".into()));
    }
}
