/* Zydis, which the profiled program must be able to start without. Every function that the sampler
 * calls is listed, and none is called unless glh_sampling_can_decode. */
#pragma once
#include <Zydis/Zydis.h>

#pragma weak ZydisGetVersion
#pragma weak ZydisDecoderInit
#pragma weak ZydisDecoderEnableMode
#pragma weak ZydisDecoderDecodeFull
#pragma weak ZydisDecoderDecodeInstruction
#pragma weak ZydisRegisterGetClass
#pragma weak ZydisRegisterGetId
#pragma weak ZydisRegisterGetLargestEnclosing
