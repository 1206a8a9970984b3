"""Fine-tunes a pretrained language model with Hugging Face's Trainer and LoRA, under a total.

The text is Python's own help, cut into paragraphs. The training runs twice: under a total far
above its need, and under the given one. The exit status is 0 if the first needs more than that total,
and both end at the same loss.
"""

import argparse
import math
import sys
import tempfile
from pydoc_data.topics import topics

import knapbench
import peft
import transformers

AMPLE = "1TB"
MOST_TOKENS = 128


def train(options: argparse.Namespace, total: str) -> tuple[int, float]:
    """The highest total, and the loss in the evaluation."""
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    tokenizer.pad_token = tokenizer.eos_token
    texts = [text for text in topics["specialnames"].split("\n\n") if len(text) > 150]
    rows = [tokenizer(text, truncation=True, max_length=MOST_TOKENS) for text in texts]
    model = peft.get_peft_model(
        transformers.AutoModelForCausalLM.from_pretrained(options.model, dtype="float32"),
        peft.LoraConfig(task_type="CAUSAL_LM", lora_dropout=0.05, target_modules="all-linear"),
    )
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            max_steps=options.steps,
            per_device_train_batch_size=4,
            per_device_eval_batch_size=4,
            gradient_accumulation_steps=2,
            learning_rate=1e-3,
            eval_strategy="steps",
            eval_steps=options.steps // 2,
            save_strategy="no",
            torch_compile_backend=options.backend,
            use_cpu=True,
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(
            model=model,
            args=arguments,
            train_dataset=rows[8:],
            eval_dataset=rows[:8],
            data_collator=transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False),
        )
        with knapbench.fit(total=total, model=model, optimizer=trainer.create_optimizer()) as block:
            trainer.train()
    print(block.report())
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]
    return block.peak, losses[-1]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="its name")
    parser.add_argument("--total-mib", type=int, default=1024, help="the limit")
    parser.add_argument("--steps", type=int, default=4, help="of the optimizer")
    parser.add_argument("--backend", help="of torch.compile; without one, nothing is compiled")
    options = parser.parse_args()
    needed, expected = train(options, AMPLE)
    _, loss = train(options, f"{options.total_mib}MiB")
    return (
        0 if needed > options.total_mib << 20 and math.isclose(loss, expected, rel_tol=1e-3) else 1
    )


if __name__ == "__main__":
    sys.exit(main())
