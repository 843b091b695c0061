//! Resizing JPEG, PNG and WebP images.

use std::io::{Cursor, Read};

use emulator_platform::{StoredFile, blocking};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

/// Upstream's limits: on a side of the result, and on the source's bytes and pixels.
const LONGEST_SIDE: u32 = 2000;
const LARGEST_SOURCE: u64 = 25 * 1024 * 1024;
const MOST_PIXELS: u64 = 50_000_000;

/// A few kilobytes can stand for any number of pixels, so the source is also limited in its longer
/// side, which sets the decoder's buffers, and in its decoded bytes.
const LONGEST_SOURCE_SIDE: u32 = 10_000_000;
const LARGEST_DECODED: u64 = 4 * MOST_PIXELS;

/// The most pixels that go through the filter, which keeps 16 bytes for each.
const MOST_FILTERED: u32 = LONGEST_SIDE * LONGEST_SIDE;

/// Bounds the memory of parallel requests.
static TURNS: Semaphore = Semaphore::const_new(2);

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
    pub(super) async fn apply(self, file: StoredFile) -> Result<(&'static str, Vec<u8>)> {
        let turn = TURNS.acquire().await.map_err(Error::internal)?;
        blocking(move || {
            let _turn = turn;
            self.render(file)
        })
        .await
    }

    fn render(self, mut file: StoredFile) -> Result<(&'static str, Vec<u8>)> {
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
        if u64::from(width) * u64::from(height) > MOST_PIXELS
            || width.max(height) > LONGEST_SOURCE_SIDE
            || decoder.total_bytes() > LARGEST_DECODED
        {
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
        // WebP, for one, has no side longer than 16,384 pixels.
        let bytes = self.encode(&image, format).map_err(|cause| {
            unusable("The source image resolution is too large to process").noting(cause)
        })?;
        Ok((format.to_mime_type(), bytes))
    }

    /// Only `fill` enlarges. A side that is not given follows from the other, in proportion.
    fn resized(self, image: DynamicImage) -> DynamicImage {
        let within = |side: Option<u32>, size: u32| side.map_or(size, |side| side.min(size));
        let [asked_width, asked_height] = self.sides();
        let (width, height) = (
            within(asked_width, image.width()),
            within(asked_height, image.height()),
        );
        let whole = image.dimensions();
        match (self.resize, asked_width.zip(asked_height)) {
            (Resize::Fill, Some(size)) => scaled(image, size),
            (Resize::Cover, Some(_)) => {
                let kept = fitted((width, height), whole);
                let (left, top) = ((whole.0 - kept.0) / 2, (whole.1 - kept.1) / 2);
                let middle = image.crop_imm(left, top, kept.0, kept.1);
                drop(image);
                scaled(middle, (width, height))
            }
            _ => scaled(image, fitted(whole, (width, height))),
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

/// The largest size of a shape's proportions that fits in a frame.
fn fitted(shape: (u32, u32), frame: (u32, u32)) -> (u32, u32) {
    let ratio = |frame: u32, side: u32| f64::from(frame) / f64::from(side);
    let ratio = ratio(frame.0, shape.0).min(ratio(frame.1, shape.1));
    let scale = |side: u32| ((f64::from(side) * ratio).round() as u32).max(1);
    (scale(shape.0), scale(shape.1))
}

/// The filter's first pass is as wide as its source and as high as its result. So a large source
/// is first shrunk by averaging, which needs no such pass.
fn scaled(mut image: DynamicImage, (width, height): (u32, u32)) -> DynamicImage {
    let rough_width = image.width().min(width.max(MOST_FILTERED / height));
    let rough_height = image.height().min(height.max(MOST_FILTERED / rough_width));
    if image.dimensions() != (rough_width, rough_height) {
        image = image.thumbnail_exact(rough_width, rough_height);
    }
    if image.dimensions() == (width, height) {
        return image;
    }
    image.resize_exact(width, height, FilterType::Triangle)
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
