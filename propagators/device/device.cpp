#include "propagators/device/device.hpp"

#include <cstdint>

namespace wigner::gpu {

std::shared_ptr<Module> Device::load(const KernelSource& source) {
  if (source.arrays.empty()) return load_module(source);
  KernelSource placed = source;
  std::vector<std::shared_ptr<Buffer<double>>> copies;
  std::erase_if(copies_of_arrays_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [constant, values] : source.arrays) {
    std::shared_ptr<Buffer<double>>& copy = copies.emplace_back(copies_of_arrays_[values].lock());
    if (!copy) copies_of_arrays_[values] = copy = std::make_shared<Buffer<double>>(*this, *values);
    placed.constants[constant] =
        static_cast<double>(reinterpret_cast<std::uintptr_t>(copy->data()));
  }
  const std::shared_ptr<Module> module = load_module(placed);
  return {module.get(), [module, copies](Module* /*shared*/) {}};
}

}  // namespace wigner::gpu
