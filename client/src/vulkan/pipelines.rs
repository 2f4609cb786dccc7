//! The render pass, and a pipeline for each of the three things that are drawn.

use std::ffi::CStr;
use std::rc::Rc;

use ash::{Device, vk};
use bytemuck::{Pod, Zeroable};

use super::gpu::{Gpu, Owned};
use crate::Error;
use crate::picture::Stroke;

/// Every device can do this many.
pub(super) const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;

/// The push constants.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PushConstants {
    pub(super) origin: [f32; 2],
    pub(super) to_clip: [f32; 2],
    /// Pixels for a unit of position.
    pub(super) scale: f32,
    /// Pixels for a unit of width on the ground.
    pub(super) ground: f32,
    /// Pixels for a unit of width on the screen.
    pub(super) bold: f32,
    /// Device pixels for a pixel.
    pub(super) density: f32,
}

pub(super) struct Pipelines {
    pub(super) map: Owned<vk::Pipeline>,
    pub(super) strokes: Owned<vk::Pipeline>,
    pub(super) textured: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) texture_layout: Owned<vk::DescriptorSetLayout>,
    pub(super) pass: Owned<vk::RenderPass>,
    _sampler: Owned<vk::Sampler>,
}

struct PipelineSpec {
    shaders: [&'static CStr; 2],
    stride: usize,
    /// How many floats each attribute has, before the colour that ends them.
    floats: &'static [u32],
    /// Whether each record is a whole quad.
    is_instanced: bool,
}

fn render_pass(
    gpu: &Rc<Gpu>,
    format: vk::Format,
    afterwards: vk::ImageLayout,
) -> Result<Owned<vk::RenderPass>, Error> {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let drawing = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
    let attachment = vk::AttachmentDescription::default()
        .format(format)
        .load_op(vk::AttachmentLoadOp::DONT_CARE)
        .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
        .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE);
    let attachments = [
        (attachment.samples(SAMPLES).final_layout(drawing))
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE),
        attachment.samples(vk::SampleCountFlags::TYPE_1).final_layout(afterwards),
    ];
    let [sampled, resolved] =
        [0, 1].map(|attachment| [vk::AttachmentReference { attachment, layout: drawing }]);
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&sampled)
        .resolve_attachments(&resolved)];
    let after_drawing = vk::SubpassDependency::default()
        .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
        .src_access_mask(Access::COLOR_ATTACHMENT_WRITE);
    let dependencies = [
        (after_drawing.src_subpass(vk::SUBPASS_EXTERNAL))
            .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dst_access_mask(Access::COLOR_ATTACHMENT_WRITE | Access::COLOR_ATTACHMENT_READ),
        (after_drawing.dst_subpass(vk::SUBPASS_EXTERNAL))
            .dst_stage_mask(Stage::TRANSFER)
            .dst_access_mask(Access::TRANSFER_READ),
    ];
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses)
        .dependencies(&dependencies);
    // SAFETY: all that `info` points to outlives the call, and the pass is new.
    Ok(unsafe { gpu.own(gpu.device.create_render_pass(&info, None)?, Device::destroy_render_pass) })
}

impl PipelineSpec {
    /// `shared` has the layout and the pass.
    fn build(
        &self,
        module: &Owned<vk::ShaderModule>,
        shared: vk::GraphicsPipelineCreateInfo<'_>,
    ) -> Result<Owned<vk::Pipeline>, Error> {
        use vk::Format as F;
        let stage = |stage, name| {
            vk::PipelineShaderStageCreateInfo::default()
                .module(module.handle)
                .stage(stage)
                .name(name)
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, self.shaders[0]),
            stage(vk::ShaderStageFlags::FRAGMENT, self.shaders[1]),
        ];
        let (input_rate, topology) = match self.is_instanced {
            true => (vk::VertexInputRate::INSTANCE, vk::PrimitiveTopology::TRIANGLE_STRIP),
            false => (vk::VertexInputRate::VERTEX, vk::PrimitiveTopology::TRIANGLE_LIST),
        };
        let bindings = [vk::VertexInputBindingDescription {
            binding: 0,
            stride: self.stride as u32,
            input_rate,
        }];
        let (mut attributes, mut offset) = (Vec::new(), 0);
        for (location, &floats) in (0..).zip(self.floats.iter().chain(&[0])) {
            let format = match floats {
                2 => F::R32G32_SFLOAT,
                4 => F::R32G32B32A32_SFLOAT,
                _ => F::R8G8B8A8_UNORM,
            };
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding: 0,
                format,
                offset,
            });
            offset += 4 * floats;
        }
        assert_eq!(offset as usize + 4, self.stride, "the attributes are the whole record");
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES);
        let premultiplied = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&premultiplied);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = (shared.stages(&stages).vertex_input_state(&input))
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic);
        let gpu = &module.gpu;
        // SAFETY: all that `info` points to outlives the call, and the pipeline is new.
        unsafe {
            let made =
                gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            Ok(gpu.own(made.map_err(|(_, error)| error)?[0], Device::destroy_pipeline))
        }
    }
}

impl Pipelines {
    /// For drawing into images of a format, which are left in the layout `afterwards`.
    pub(super) fn new(
        gpu: &Rc<Gpu>,
        format: vk::Format,
        afterwards: vk::ImageLayout,
    ) -> Result<Self, Error> {
        let code = super::shaders::SPIR_V;
        let code = ash::util::read_spv(&mut std::io::Cursor::new(code)).expect("naga wrote it");
        let (device, edge) = (&gpu.device, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        // SAFETY: all that each `info` points to outlives its call, and each handle is new.
        let (module, sampler, texture_layout, layout) = unsafe {
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            let module =
                gpu.own(device.create_shader_module(&info, None)?, Device::destroy_shader_module);
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(vk::Filter::LINEAR)
                .min_filter(vk::Filter::LINEAR)
                .address_mode_u(edge)
                .address_mode_v(edge);
            let sampler = gpu.own(device.create_sampler(&info, None)?, Device::destroy_sampler);
            let binding = vk::DescriptorSetLayoutBinding::default()
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::FRAGMENT);
            let bindings = [
                binding.descriptor_type(vk::DescriptorType::SAMPLED_IMAGE),
                (binding.binding(1).descriptor_type(vk::DescriptorType::SAMPLER))
                    .immutable_samplers(std::slice::from_ref(&sampler.handle)),
            ];
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let textures = device.create_descriptor_set_layout(&info, None)?;
            let textures = gpu.own(textures, Device::destroy_descriptor_set_layout);
            let pushed = [vk::PushConstantRange::default()
                .stage_flags(vk::ShaderStageFlags::VERTEX)
                .size(size_of::<PushConstants>() as u32)];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(std::slice::from_ref(&textures.handle))
                .push_constant_ranges(&pushed);
            let layout = device.create_pipeline_layout(&info, None)?;
            (module, sampler, textures, gpu.own(layout, Device::destroy_pipeline_layout))
        };
        let pass = render_pass(gpu, format, afterwards)?;
        let shared = vk::GraphicsPipelineCreateInfo::default()
            .layout(layout.handle)
            .render_pass(pass.handle);
        let build = |shaders, stride, floats, is_instanced| {
            PipelineSpec { shaders, stride, floats, is_instanced }.build(&module, shared)
        };
        let (corner, glyph) = (size_of::<basemap::Vertex>(), size_of::<egui::epaint::Vertex>());
        Ok(Self {
            map: build([c"map_vertex", c"map_fragment"], corner, &[2, 2, 2], false)?,
            strokes: build(
                [c"stroke_vertex", c"stroke_fragment"],
                size_of::<Stroke>(),
                &[4, 4],
                true,
            )?,
            textured: build([c"textured_vertex", c"textured_fragment"], glyph, &[2, 2], false)?,
            layout,
            texture_layout,
            pass,
            _sampler: sampler,
        })
    }
}
