//! Settings, keys, text and files, without a server.

use emulator_platform::config::parse_dotenv;
use emulator_platform::{Config, FileStore, Folder, Keys, TokenError, text};
use serde_json::json;

fn config(files: &'static [(&str, &[u8])]) -> Config {
    Config::load(Folder::Embedded(files)).unwrap()
}

#[test]
fn settings_take_variables_overrides_and_loose_types() {
    let config = config(&[
        (".env", b"ROWS=7\nON=true\nSUPABASE_AUTH_JWT_EXPIRY=60\n"),
        (
            "config.toml",
            b"[api]\nmax_rows = 'env(ROWS)'\nport = 'env(UNSET_PORT)'\n\
              [auth]\njwt_expiry = 5\nenable_anonymous_sign_ins = 'env(ON)'\nunknown = [1]\n\
              [auth.sessions]\ntimebox = '1h30m'\n[storage]\nfile_size_limit = '1.5MB'\n",
        ),
    ]);
    assert_eq!((config.api.max_rows, config.api.port), (7, 54321));
    assert!(config.warnings[0].message.contains("UNSET_PORT is not set"));
    assert_eq!(config.auth.jwt_expiry, 60);
    assert!(config.auth.enable_anonymous_sign_ins);
    assert_eq!(config.auth.sessions.timebox.unwrap().as_secs(), 5400);
    assert_eq!(config.storage.file_size_limit, 1_572_864);
}

#[test]
fn dotenv_reads_quotes_comments_and_references() {
    let variables = parse_dotenv(
        "# A=0\nexport A = one # note\nB=\"${A}\\n\\\"\"\nnonsense\nC='$A\nb#'\nD=a=b\nE=\n",
    );
    let expected = [
        ("A", "one"),
        ("B", "one\n\""),
        ("C", "$A\nb#"),
        ("D", "a=b"),
        ("E", ""),
    ];
    assert_eq!(
        variables,
        expected
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into()
    );
}

#[test]
fn any_text_survives_each_encoding_and_no_bytes_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "aZ=$'\"\\{}# \né₹💥".chars().collect();
    for _ in 0..2000 {
        let letters = (0..random.usize(..20)).map(|_| alphabet[random.usize(..alphabet.len())]);
        let clean: String = letters.collect();
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide =
            |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
        for bytes in [
            saved.clone().into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ] {
            assert_eq!(text::decode("file", &bytes).unwrap(), clean);
            let _ = text::decode("file", &bytes[..random.usize(..=bytes.len())]);
        }
        parse_dotenv(&clean);
    }
    assert_eq!(text::decode("file", b"a\nb\xe9").unwrap_err().line, Some(2));
}

#[test]
fn tokens_verify_only_under_the_keys_that_signed_them() {
    let keys = Keys::new(&config(&[])).unwrap();
    let other = Keys::new(&config(&[(
        "config.toml",
        b"[auth]\njwt_secret = 'another secret of some length'",
    )]))
    .unwrap();
    let token = keys.sign(&json!({"role": "authenticated"})).unwrap();
    assert_eq!(keys.verify(&token).unwrap().role(), Some("authenticated"));
    assert_eq!(
        other.verify(&keys.anon_key).unwrap_err(),
        TokenError::BadSignature
    );
    assert_eq!(keys.verify("a.b").unwrap_err(), TokenError::Parts(2));

    let parts: Vec<&str> = token.split('.').collect();
    let elevated = keys.service_role_key.split('.').nth(1).unwrap();
    let swapped = format!("{}.{elevated}.{}", parts[0], parts[2]);
    assert_eq!(keys.verify(&swapped).unwrap_err(), TokenError::BadSignature);
    let unsigned = format!("eyJhbGciOiJub25lIn0.{elevated}.");
    assert!(matches!(
        keys.verify(&unsigned),
        Err(TokenError::UnknownKey { .. })
    ));
    assert!(keys.jwks()["keys"][0].get("d").is_none());
}

#[test]
fn a_copy_of_a_store_reads_its_files_and_never_writes_there() {
    let directory = tempfile::tempdir().unwrap();
    let stored = FileStore::on_disk(directory.path().to_owned());
    let old = stored.put(b"old").unwrap();
    let copy = FileStore::from_set(stored.set());
    let large = copy.put(&vec![7; 1 << 20]).unwrap();
    assert_eq!(copy.open(old).unwrap().unwrap().size(), 3);
    assert!(stored.open(large).unwrap().is_none());

    stored.adopt(&copy.set()).unwrap();
    stored.retain(&[large].into()).unwrap();
    assert_eq!(stored.open(large).unwrap().unwrap().size(), 1 << 20);
    assert!(stored.open(old).unwrap().is_none());
}
