//! PNG, JPEG and WebP tiles.

use std::io::Cursor;

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{cause, contained};
use crate::Image;

/// Every Vulkan device can hold a texture of this width and height.
const MAX_SIDE: u32 = 4096;

/// Each tile's own signature picks the decoder, since archives mix JPEG with PNG at their edges.
pub(crate) fn image(bytes: &[u8]) -> Result<Image, String> {
    contained(|| match bytes {
        [0x89, b'P', b'N', b'G', ..] => png(bytes),
        [0xff, 0xd8, ..] => jpeg(bytes),
        [b'R', b'I', b'F', b'F', ..] => webp(bytes),
        _ => Err("it is not a PNG, JPEG or WebP picture".into()),
    })
}

/// The name of a tile's format, if that does not keep pixels exactly.
pub(crate) fn lossy_format(bytes: &[u8]) -> Option<&'static str> {
    let is_lossy_webp =
        || Ok(image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(cause)?.is_lossy());
    match bytes {
        [0xff, 0xd8, ..] => Some("JPEG"),
        [b'R', b'I', b'F', b'F', ..] if contained(is_lossy_webp) == Ok(true) => Some("lossy WebP"),
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => Some("AVIF"),
        _ => None,
    }
}

fn png(bytes: &[u8]) -> Result<Image, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(cause)?;
    let size = allowed(reader.info().size())?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    reader.next_frame(&mut samples).map_err(cause)?;
    Ok(widen(size, &samples))
}

fn jpeg(bytes: &[u8]) -> Result<Image, String> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(cause)?;
    let info = decoder.info().ok_or("it has no size")?;
    let size = allowed((info.width.into(), info.height.into()))?;
    Ok(widen(size, &decoder.decode().map_err(cause)?))
}

fn webp(bytes: &[u8]) -> Result<Image, String> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(cause)?;
    let size = allowed(decoder.dimensions())?;
    let mut samples = vec![0; decoder.output_buffer_size().unwrap_or_default()];
    decoder.read_image(&mut samples).map_err(cause)?;
    Ok(widen(size, &samples))
}

fn allowed((width, height): (u32, u32)) -> Result<(u32, u32), String> {
    if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok((width, height));
    }
    Err(format!("it is {width} by {height} pixels, and a side may be from 1 to {MAX_SIDE}"))
}

/// Gives grey and opaque pictures all four channels.
fn widen((width, height): (u32, u32), samples: &[u8]) -> Image {
    let channels = samples.len() / (width * height) as usize;
    let pixels = samples.chunks_exact(channels).map(|pixel| match *pixel {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
    });
    Image { width, height, rgba: pixels.collect::<Vec<_>>().into_flattened() }
}
