// Lucene as a site search. Beside the arguments of Engine, in engines.go:
//   version | index INDEX HTML_DIR | text INDEX
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

public class Lucene {
  static final Analyzer analyzer = new EnglishAnalyzer(CharArraySet.EMPTY_SET);
  static final BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8), 1 << 16);

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "version" -> System.out.println(org.apache.lucene.util.Version.LATEST);
      case "index" -> index(args[1], htmlPages(Path.of(args[2])));
      case "text" -> index(args[1], Lucene::textPage);
      case "rank" -> rank(open(args[1]));
      default -> time(open(args[1]), args[2], Double.parseDouble(args[3]), Integer.parseInt(args[4]));
    }
  }

  /** Gives the next page to any thread, or null at the end. */
  interface Pages {
    Document next() throws IOException;
  }

  static Pages htmlPages(Path root) throws IOException {
    var files = Files.walk(root).filter(p -> p.toString().endsWith(".html") && Files.isRegularFile(p)).sorted().toList();
    var queue = new java.util.concurrent.ConcurrentLinkedQueue<>(files);
    return () -> {
      Path file = queue.poll();
      if (file == null) return null;
      var html = org.jsoup.Jsoup.parse(file.toFile(), "UTF-8");
      var page = document(html.title(), html.body().text(), Field.Store.YES);
      page.add(new StoredField("path", root.relativize(file).toString()));
      return page;
    };
  }

  static Document textPage() throws IOException {
    String line = input.readLine();
    if (line == null) return null;
    String[] fields = line.split("\t", 2);
    return document(fields[0], fields[1], Field.Store.NO);
  }

  static Document document(String title, String body, Field.Store store) {
    var page = new Document();
    page.add(new TextField("title", title, store));
    page.add(new TextField("body", body, store));
    return page;
  }

  static void index(String index, Pages pages) throws IOException {
    var config = new IndexWriterConfig(analyzer).setRAMBufferSizeMB(256).setOpenMode(IndexWriterConfig.OpenMode.CREATE);
    try (var writer = new IndexWriter(FSDirectory.open(Path.of(index)), config)) {
      IntStream.range(0, Runtime.getRuntime().availableProcessors()).parallel().forEach(core -> {
        try {
          for (Document page; (page = pages.next()) != null; ) writer.addDocument(page);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      });
      System.out.println(writer.getDocStats().numDocs + " pages");
    }
  }

  static IndexSearcher open(String index) throws IOException {
    var searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(Path.of(index))));
    searcher.setQueryCache(null);
    return searcher;
  }

  /** Queries as plain words: in capitals, AND, OR and NOT would be operators. */
  static List<String> queries() {
    return input.lines().map(line -> QueryParser.escape(line.toLowerCase(Locale.ROOT))).toList();
  }

  static class Parser extends MultiFieldQueryParser {
    Parser() {
      super(new String[] {"title", "body"}, Lucene.analyzer, Map.of("title", 2f, "body", 1f));
    }
  }

  static void rank(IndexSearcher searcher) throws Exception {
    // A word that no page has is matched fuzzily, so that a typo does not lose the query outright.
    var parser = new Parser() {
      @Override
      protected Query newTermQuery(Term term, float boost) {
        try {
          boolean known = searcher.getIndexReader().docFreq(new Term("body", term.bytes())) > 0;
          return known ? super.newTermQuery(term, boost) : new FuzzyQuery(term, 2, 0, 5, true);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
    for (String query : queries()) {
      var paths = new StringJoiner("\t");
      for (var hit : searcher.search(parser.parse(query), 10).scoreDocs) paths.add(searcher.doc(hit.doc).get("path"));
      System.out.println(paths);
    }
  }

  static void time(IndexSearcher searcher, String asking, double seconds, int rounds) throws Exception {
    var parser = new Parser();
    if (asking.equals("all")) parser.setDefaultOperator(QueryParser.Operator.AND);
    var queries = queries().stream().map(query -> asking.equals("phrase") ? '"' + query + '"' : query).toList();
    boolean load = asking.equals("text");
    long best = Long.MAX_VALUE, hits = 0, end = System.nanoTime() + (long) (seconds * 1e9);
    for (int round = 0; round < rounds || System.nanoTime() < end; round++) {
      long start = System.nanoTime();
      hits = 0;
      for (String query : queries) {
        for (var hit : searcher.search(parser.parse(query), 10).scoreDocs) {
          if (!load || searcher.doc(hit.doc).get("body") != null) hits++;
        }
      }
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(best / 1e9 / queries.size() + " " + hits);
  }
}
