//! The text that a wallet signs: Sign in with Ethereum (EIP-4361), and Solana's form of it.

use jiff::Timestamp;
use regex_lite::Regex;

use super::Chain;
use crate::address::is_request_uri;
use crate::model::Time;

const DOMAIN: &str =
    r"(localhost|([a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?\.)+[a-zA-Z]{2,})(:\d{1,5})?";
const RFC_3339: &str = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)";

#[derive(Debug)]
pub(super) struct Message<'a> {
    pub text: &'a str,
    pub chain: Chain,
    pub domain: &'a str,
    pub address: &'a str,
    pub statement: Option<&'a str>,
    pub uri: &'a str,
    pub network: &'a str,
    pub issued_at: Time,
    pub expires_at: Option<Time>,
    pub not_before: Option<Time>,
}

/// The `Key: value` lines that follow the statement.
#[derive(Default)]
struct Fields<'a> {
    uri: Option<&'a str>,
    version: &'a str,
    network: &'a str,
    issued_at: Option<Time>,
    expires_at: Option<Time>,
    not_before: Option<Time>,
}

impl<'a> Message<'a> {
    /// The error is upstream's message.
    pub(super) fn parse(chain: Chain, text: &'a str) -> Result<Self, String> {
        let standard = match chain {
            Chain::Solana => "siws",
            Chain::Ethereum => "siwe",
        };
        Self::read(chain, text).map_err(|fault| format!("{standard}: {fault}"))
    }

    fn read(chain: Chain, text: &'a str) -> Result<Self, String> {
        let lines: Vec<&str> = text.split('\n').collect();
        let [header, address, gap, fourth, fifth, _, ..] = lines[..] else {
            return Err("message needs at least 6 lines".into());
        };
        let ending = format!(" wants you to sign in with your {chain:?} account:");
        let domain = header
            .strip_suffix(&ending)
            .ok_or_else(|| format!("message first line does not end in {ending:?}"))?;
        let (domain, address) = (domain.trim(), address.trim());
        let (pattern, wanted) = match chain {
            Chain::Solana => ("[a-zA-Z0-9]{32,44}", "in base58 format"),
            Chain::Ethereum => ("0x[a-fA-F0-9]{40}", "a valid Ethereum address"),
        };
        if !matches(DOMAIN, domain) {
            return Err("domain in first line of message is not valid".into());
        } else if !matches(pattern, address) {
            return Err(format!("wallet address is not {wanted}"));
        } else if !gap.is_empty() {
            return Err("third line must be empty".into());
        }
        let statement = (!fourth.is_empty() && fifth.is_empty()).then_some(fourth);
        let fields = Fields::read(chain, &lines, if statement.is_some() { 5 } else { 3 })?;
        if fields.version != "1" {
            let version = fields.version;
            return Err(format!(
                "Version value is not supported, expected 1 got {version:?}"
            ));
        }
        let issued_at = fields.issued_at.ok_or("Issued At is not specified")?;
        let uri = fields.uri.ok_or("URI is not specified")?;
        for (key, time) in [
            ("Issued At", fields.issued_at),
            ("Not Before", fields.not_before),
        ] {
            if fields.expires_at.is_some_and(|end| time > Some(end)) {
                return Err(format!("{key} is after Expiration Time"));
            }
        }
        Ok(Self {
            text,
            chain,
            domain,
            address,
            statement,
            uri,
            network: fields.network,
            issued_at,
            expires_at: fields.expires_at,
            not_before: fields.not_before,
        })
    }
}

impl<'a> Fields<'a> {
    fn read(chain: Chain, lines: &[&'a str], first: usize) -> Result<Self, String> {
        let mut fields = Self::default();
        let (mut in_resources, mut resources) = (false, 0);
        for (index, line) in lines.iter().map(|line| line.trim()).enumerate().skip(first) {
            if let Some(resource) = line.strip_prefix("- ").filter(|_| in_resources) {
                if !is_request_uri(resource.trim()) {
                    return Err(format!("Resource at position {resources} has invalid URI"));
                }
                resources += 1;
                continue;
            }
            in_resources = line == "Resources:";
            match line.split_once(':') {
                Some((key, value)) => fields.set(chain, key, value.trim())?,
                None if line.is_empty() => {}
                None => return Err(format!("encountered unparsable line at index {index}")),
            }
        }
        Ok(fields)
    }

    /// Upstream does not keep nonces, so a message can be used again while it is valid.
    fn set(&mut self, chain: Chain, key: &str, value: &'a str) -> Result<(), String> {
        let time = || match value.parse::<Timestamp>() {
            Ok(time) if matches(RFC_3339, value) => Ok(Some(Time(time.as_microsecond()))),
            _ => Err(format!("{key} is not a valid ISO8601 timestamp")),
        };
        let is_network = || match chain {
            Chain::Solana => matches("(solana:(main|dev|test|local)net)?", value),
            Chain::Ethereum => value.parse::<i64>().is_ok_and(|id| id > 0),
        };
        match key {
            "URI" if is_request_uri(value) => self.uri = Some(value),
            "Chain ID" if is_network() => self.network = value,
            "URI" | "Chain ID" => return Err(format!("{key} is not valid")),
            "Version" => self.version = value,
            "Issued At" => self.issued_at = time()?,
            "Expiration Time" => self.expires_at = time()?,
            "Not Before" => self.not_before = time()?,
            _ => {}
        }
        Ok(())
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(&format!("^{pattern}$")).is_ok_and(|whole| whole.is_match(text))
}
