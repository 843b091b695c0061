//! Resizing JPEG, PNG and WebP images.

use std::io::{Cursor, Read};

use emulator_platform::StoredFile;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Upstream's limits: on a side of the result, and on the source's bytes and pixels.
const LONGEST_SIDE: u32 = 2000;
const LARGEST_SOURCE: u64 = 25 * 1024 * 1024;
const MOST_PIXELS: u64 = 50_000_000;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Resize {
    /// Fills the box and crops what sticks out.
    #[default]
    Cover,
    /// Fits inside the box.
    Contain,
    /// Stretches to the box.
    Fill,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Origin,
    Webp,
}

/// What to make of an image.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Transform {
    width: Option<u32>,
    height: Option<u32>,
    resize: Resize,
    quality: Option<u8>,
    format: Option<Format>,
}

impl Transform {
    fn sides(self) -> [Option<u32>; 2] {
        [self.width, self.height].map(|side| {
            side.filter(|&side| side > 0)
                .map(|side| side.min(LONGEST_SIDE))
        })
    }

    pub(super) fn is_empty(self) -> bool {
        self.describe().is_empty()
    }

    /// The `x-transformations` header.
    pub(super) fn describe(self) -> String {
        let [width, height] = self.sides();
        let mode = match self.resize {
            Resize::Cover => "fill",
            Resize::Contain => "fit",
            Resize::Fill => "force",
        };
        let parts = [
            height.map(|height| format!("height:{height}")),
            width.map(|width| format!("width:{width}")),
            width.or(height).map(|_| format!("resizing_type:{mode}")),
            self.quality.map(|quality| format!("quality:{quality}")),
            (self.format == Some(Format::Webp)).then(|| "format:webp".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(",")
    }

    /// The result's MIME type and bytes.
    pub(super) fn apply(self, mut file: StoredFile) -> Result<(&'static str, Vec<u8>)> {
        if self
            .quality
            .is_some_and(|quality| !(20..=100).contains(&quality))
        {
            return Err(Error::malformed("quality must be from 20 to 100"));
        }
        if file.size() > LARGEST_SOURCE {
            return Err(unusable("The source image is too large to transform"));
        }
        let mut source = Vec::new();
        file.read_to_end(&mut source)?;
        let invalid = |cause| {
            unusable("The source image is invalid or unsupported for rendering").noting(cause)
        };
        let original = image::guess_format(&source).map_err(invalid)?;
        let decoder = ImageReader::with_format(Cursor::new(source), original)
            .into_decoder()
            .map_err(invalid)?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            return Err(unusable(
                "The source image resolution is too large to process",
            ));
        }
        let image = self.resized(upright(decoder).map_err(invalid)?);
        let format = if self.format == Some(Format::Webp) {
            ImageFormat::WebP
        } else {
            original
        };
        Ok((
            format.to_mime_type(),
            self.encode(&image, format).map_err(Error::internal)?,
        ))
    }

    /// Only `fill` enlarges. A side that is not given follows from the other, in proportion.
    fn resized(self, image: DynamicImage) -> DynamicImage {
        let filter = FilterType::Triangle;
        let within = |side: Option<u32>, size: u32| side.map_or(size, |side| side.min(size));
        let [asked_width, asked_height] = self.sides();
        let (width, height) = (
            within(asked_width, image.width()),
            within(asked_height, image.height()),
        );
        match (self.resize, asked_width.zip(asked_height)) {
            (Resize::Fill, Some((width, height))) => image.resize_exact(width, height, filter),
            (Resize::Cover, Some(_)) => image.resize_to_fill(width, height, filter),
            _ => image.resize(width, height, filter),
        }
    }

    fn encode(self, image: &DynamicImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
        let mut bytes = Vec::new();
        match format {
            ImageFormat::Jpeg => {
                image.write_with_encoder(JpegEncoder::new_with_quality(
                    &mut bytes,
                    self.quality.unwrap_or(80),
                ))?;
            }
            _ => image.write_to(&mut Cursor::new(&mut bytes), format)?,
        }
        Ok(bytes)
    }
}

/// Decodes an image, turned as its camera said.
fn upright(mut decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn unusable(message: &str) -> Error {
    Error::new(400, "InvalidRequest", message)
}
