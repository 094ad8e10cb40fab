"""Stands in for the `spaces` module of ZeroGPU: a decorated generator runs in a forked process."""

import multiprocessing
import pickle

import gradio as gr


class Spaces:
    def __init__(self):
        self.durations, self.children = [], []
        self.quota_ends = lambda item: False  # after the first item for which this is true
        self.quota_is_spent = False

    def GPU(self, duration):
        self.durations.append(duration)
        return lambda generator: lambda *arguments: self._call(generator, pickle.dumps(arguments))

    def _call(self, generator, arguments):
        if self.quota_is_spent:
            raise gr.Error("You have exceeded your GPU quota.")
        fork = multiprocessing.get_context("fork")
        from_child, to_parent = fork.Pipe(duplex=False)

        def work():
            for item in generator(*pickle.loads(arguments)):
                to_parent.send(item)
            to_parent.send(StopIteration)

        child = fork.Process(target=work, daemon=True)
        child.start()
        self.children.append(child.pid)
        try:
            while from_child.poll(120):
                if (item := from_child.recv()) is StopIteration:
                    return
                yield item
                if self.quota_ends(item):
                    break
            raise gr.Error("GPU task aborted")
        finally:
            child.kill()
            child.join()
