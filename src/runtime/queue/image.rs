//! A two-dimensional image that knows its size and its pixels' type.

use super::Queue;
use super::memory::{FILL_BYTES, read_vec};
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{AsQueue, api, arg::AsImage, exclusive::Owned, handles::owns};
use crate::{interface::Version, types::Pixel};
use opencl3::memory::{self, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_image_format};
use std::{any::type_name, fmt, marker::PhantomData, ptr};

/// An `image2d_t`. [`Queue::upload_image`] and [`Queue::zeros_image`] make one.
///
/// Sizes and places are `[x, y]`, and pixels go row by row. It is to its queue as a
/// [`Buffer`](crate::Buffer) is.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// let image = queue.upload_image([2, 1], &[[0.0_f32; 4], [1.0; 4]])?;
/// assert_eq!(image.read([1, 0], [1, 1])?, [[1.0; 4]]);
/// # Ok::<(), clforge::Error>(())
/// ```
pub struct Image<P> {
    /// Of at least one pixel.
    memory: Owned<memory::Image>,
    size: [usize; 2],
    queue: Queue,
    pixel: PhantomData<fn() -> P>,
}

// SAFETY: OpenCL lets any threads use a memory object at once.
unsafe impl<P> Sync for Image<P> {}

owns!(<P> Image<P>: AsImage, as_image = |image| image.memory.get());

impl Queue {
    /// An image of this `[width, height]`, with a copy of `pixels`.
    ///
    /// # Errors
    /// If the number of pixels is wrong, or the device lacks the format or the room.
    pub fn upload_image<P: Pixel>(&self, size: [usize; 2], pixels: &[P]) -> Result<Image<P>> {
        require_count(size, pixels.len())?;
        let image = self.image(size)?;
        image.write([0, 0], size, pixels).map(|()| image)
    }

    /// An image of this `[width, height]`, whose pixels are zero.
    ///
    /// # Errors
    /// If the device lacks the format or the room.
    pub fn zeros_image<P: Pixel>(&self, size: [usize; 2]) -> Result<Image<P>> {
        let image = self.image(size)?;
        image.fill(P::zeroed()).map(|()| image)
    }

    fn image<P: Pixel>(&self, size: [usize; 2]) -> Result<Image<P>> {
        let _alone = self.enter()?;
        let [width, height] = if size.contains(&0) { [1, 1] } else { size };
        let format = cl_image_format {
            image_channel_order: P::ORDER,
            image_channel_data_type: P::CHANNEL,
        };
        let action = || format!("make an image of {width}×{height} `{}`", type_name::<P>());
        if let Some((why, remedy)) = self.obstacle(&format, [width, height]) {
            let (action, name) = (action(), self.0.info.name());
            let message = format!("cannot {action}: {name} {why}");
            return Err(Error::new(ErrorKind::Driver, message).help(remedy));
        }
        let description = api::image_2d(width, height);
        // SAFETY: there is no host memory, and the driver has the call.
        let made = unsafe {
            memory::Image::create(
                self.raw_context(),
                CL_MEM_READ_WRITE,
                &format,
                &description,
                ptr::null_mut(),
            )
        };
        let memory = made.map_err(|code| self.explain(&action(), code.0))?;
        Ok(Image {
            memory: Owned::new(memory, self.0.info.driver),
            size,
            queue: self.clone(),
            pixel: PhantomData,
        })
    }

    /// What keeps the device from having such an image, and the remedy. Not every driver checks.
    fn obstacle(
        &self,
        format: &cl_image_format,
        [width, height]: [usize; 2],
    ) -> Option<(String, &'static str)> {
        let (info, device) = (&self.0.info, self.device());
        if !info.images || info.version < Version::new(1, 2) {
            return Some((
                "has no images of OpenCL 1.2".to_owned(),
                "use a buffer, or another device",
            ));
        }
        let (widest, highest) = (
            device.image2d_max_width().ok()?,
            device.image2d_max_height().ok()?,
        );
        if width > widest || height > highest {
            return Some((format!("allows {widest}×{highest}"), "work on it in tiles"));
        }
        let formats = self
            .raw_context()
            .get_supported_image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D);
        let is_same = |it: &cl_image_format| {
            (it.image_channel_order, it.image_channel_data_type)
                == (format.image_channel_order, format.image_channel_data_type)
        };
        (!formats.ok()?.iter().any(is_same)).then(|| {
            (
                "lacks that format".to_owned(),
                "use pixels of four channels, such as `[f32; 4]`",
            )
        })
    }
}

fn require_count([width, height]: [usize; 2], count: usize) -> Result<()> {
    if width.checked_mul(height) == Some(count) {
        return Ok(());
    }
    Err(Error::config(format!("{count} pixels do not make {width}×{height}"))
        .help("an element is one pixel with all its channels, such as `[f32; 4]`; `as_chunks` groups numbers so"))
}

impl<P: Pixel> Image<P> {
    /// Its `[width, height]`, which also serves as a launch's global size.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The opencl3 image. That of an empty image has one pixel.
    pub fn raw(&self) -> &memory::Image {
        &self.memory
    }

    /// A rectangle as OpenCL takes it, unless it is empty.
    fn region(
        &self,
        verb: &str,
        origin: [usize; 2],
        size: [usize; 2],
    ) -> Result<Option<[[usize; 3]; 2]>> {
        let ([x, y], [width, height], [all_x, all_y]) = (origin, size, self.size);
        if x > all_x || width > all_x - x || y > all_y || height > all_y - y {
            return Err(Error::config(format!(
                "cannot {verb} {width}×{height} pixels at [{x}, {y}] of an image of {all_x}×{all_y}"
            )));
        }
        Ok((!size.contains(&0)).then_some([[x, y, 0], [width, height, 1]]))
    }

    /// All the pixels.
    ///
    /// # Errors
    /// If the driver fails.
    pub fn to_vec(&self) -> Result<Vec<P>> {
        self.read([0, 0], self.size)
    }

    /// The pixels of a rectangle.
    ///
    /// # Errors
    /// If it is not within the image, or the driver fails.
    pub fn read(&self, origin: [usize; 2], size: [usize; 2]) -> Result<Vec<P>> {
        let Some([origin, region]) = self.region("read", origin, size)? else {
            return Ok(Vec::new());
        };
        let (queue, memory) = (self.queue.as_queue(), self.memory.get());
        let read = |to: *mut P| {
            self.queue.command("read an image", |cl| {
                cl.clEnqueueReadImage(
                    queue,
                    memory,
                    CL_BLOCKING,
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    to.cast(),
                    0,
                    ptr::null(),
                    ptr::null_mut(),
                )
            })
        };
        // SAFETY: the read sets every pixel of the rectangle, and any bytes are a valid pixel.
        unsafe { read_vec(size[0] * size[1], read) }
    }

    /// Replaces the pixels of a rectangle.
    ///
    /// # Errors
    /// If it is not within the image, the number of pixels is wrong, or the driver fails.
    pub fn write(&self, origin: [usize; 2], size: [usize; 2], pixels: &[P]) -> Result<()> {
        require_count(size, pixels.len())?;
        let Some([origin, region]) = self.region("write", origin, size)? else {
            return Ok(());
        };
        let (queue, memory, from) = (
            self.queue.as_queue(),
            self.memory.get(),
            pixels.as_ptr().cast_mut(),
        );
        self.queue.command("write an image", |cl| {
            cl.clEnqueueWriteImage(
                queue,
                memory,
                CL_BLOCKING,
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                from.cast(),
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        })
    }

    /// Sets every pixel to `value`.
    ///
    /// # Errors
    /// If the driver fails.
    pub fn fill(&self, value: P) -> Result<()> {
        let [width, height] = self.size;
        if self.size.contains(&0) {
            return Ok(());
        }
        // OpenCL's own fill takes a colour to convert, which need not give these very bits.
        let rows = height.min(FILL_BYTES.div_ceil(width * size_of::<P>()));
        let band = vec![value; width * rows];
        (0..height).step_by(rows).try_for_each(|y| {
            let rows = rows.min(height - y);
            self.write([0, y], [width, rows], &band[..width * rows])
        })
    }

    /// Replaces all the pixels with those of `source`, on the device.
    ///
    /// # Errors
    /// If the sizes or the queues differ, or the driver fails.
    pub fn copy_from(&self, source: &Self) -> Result<()> {
        self.queue.require_same(&source.queue)?;
        let (ours, theirs) = (self.size, source.size);
        if ours != theirs {
            return Err(Error::config(format!(
                "cannot copy an image of size {theirs:?} to one of {ours:?}"
            )));
        }
        let (queue, to, from) = (
            self.queue.as_queue(),
            self.memory.get(),
            source.memory.get(),
        );
        let Some([origin, region]) = self.region("copy", [0, 0], ours)?.filter(|_| to != from)
        else {
            return Ok(());
        };
        self.queue.command("copy an image", |cl| {
            cl.clEnqueueCopyImage(
                queue,
                from,
                to,
                origin.as_ptr(),
                origin.as_ptr(),
                region.as_ptr(),
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        })
    }
}

impl<P> fmt::Debug for Image<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image<{}>({:?})", type_name::<P>(), self.size)
    }
}
